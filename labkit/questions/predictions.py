"""A prediction takes a guess, and later sets it beside what happened. It is never marked wrong."""


def beside(guess: str | None, happened: str, agree: bool) -> str:
    if guess is None:
        return f"What happened: {happened}."
    if agree:
        return f"You guessed “{guess}”, and that is what happened."
    return f"You guessed “{guess}”. What happened: {happened}."
