// A lesson's question, a prediction's outcome, or the review at its end. It judges nothing: it is told each verdict.
// The HTML in a card comes from the lesson's own Markdown, with any tags escaped. What a student typed is set as text.

import { make, newId, put } from "./dom.js";

const DRAFT_MILLISECONDS = 400; // a half-written answer is kept this often

/**
 * @param {Element} parent
 * @param {string} html
 */
function prose(parent, html, className = "lk-prose") {
  const element = make("div", className, parent);
  element.innerHTML = html;
  return element;
}

/**
 * @param {Element} parent
 * @param {string} text
 * @param {() => void} act
 */
function button(parent, text, act, className = "") {
  const element = put(make("button", className, parent), { type: "button", text });
  element.onclick = act;
  return element;
}

/**
 * @param {QuestionSpec} question
 * @param {AnswerSpec} answer
 */
function isWorkedShown({ role, tries }, { attempts, revealed }) {
  if (role === "Predict") return false;
  return revealed || attempts.length >= tries || attempts.some(({ right }) => right !== false);
}

export class Card {
  /** @type {HTMLInputElement | null} */
  box = null;
  drawnFor = "";
  drafting = 0;

  /**
   * @param {Element} element
   * @param {(action: string, value?: unknown) => void} send
   */
  constructor(element, send) {
    this.send = send;
    this.element = make("section", "labkit lk-card tex2jax_ignore mathjax_ignore", element);
    this.form = make("div", "", this.element);
    this.feedback = put(make("div", "lk-feedback", this.element), { role: "status" });
    // In Jupyter, a letter would insert or delete a cell. Saving and running cells still belong to it.
    this.element.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !(event.key === "Enter" && event.shiftKey)) event.stopPropagation();
    });
  }

  /** @param {CardSpec} card */
  show(card) {
    this.feedback.replaceChildren();
    if (card.shows === "review") this.drawReview(card);
    else if (card.shows === "outcome") this.drawOutcome(card);
    else this.drawQuestion(card);
    if (card.refusal) this.feedback.replaceChildren(put(make("p", "lk-wrong"), { text: card.refusal }));
  }

  /** @param {CardSpec} card */
  drawQuestion({ question, answer, worked }) {
    // The form is drawn once, so that it keeps the focus and what is being typed.
    if (!this.drawnFor) this.drawForm(question, answer);
    this.drawnFor = question.name;
    const [last, isGuess] = [answer.attempts.at(-1), question.role === "Predict"];
    const isClosed = isGuess ? Boolean(last) || answer.revealed : answer.attempts.some(({ right }) => right);
    for (const choice of this.form.querySelectorAll("button")) {
      const tried = answer.attempts.findLast(({ given }) => given === choice.value);
      put(choice, { "aria-disabled": isClosed, "aria-pressed": choice.value ? Boolean(tried) : null });
      put(choice, { "data-right": tried ? String(tried.right) : null });
    }
    if (this.box) this.box.readOnly = isClosed;
    if (isGuess && isClosed) {
      const text = last
        ? `Your guess is “${last.given}”. Go on, and see what happens.`
        : "You went on without a guess.";
      put(make("p", "", this.feedback), { text });
    } else if (last?.right === false) {
      put(make("p", "lk-wrong", this.feedback), { text: "✗ Not yet." });
      prose(this.feedback, last.hint);
    } else if (last) {
      const text = last.right ? "✓ Right." : "Kept. Compare yours with this answer:";
      put(make("p", "lk-right", this.feedback), { text });
    }
    if (worked && isWorkedShown(question, answer)) {
      if (!last || last.right === false) put(make("p", "lk-lead", this.feedback), { text: "The worked answer:" });
      prose(this.feedback, worked);
    } else if (!isGuess && (last || question.isOnlyShown)) {
      button(this.feedback, "Show me the answer", () => this.send("reveal"), "lk-quiet");
    }
  }

  /**
   * @param {QuestionSpec} question
   * @param {AnswerSpec} answer
   */
  drawForm({ role, kind, prompt, choices, how, isOnlyShown }, { attempts, draft }) {
    put(this.element, { "data-role": role });
    put(make("div", "lk-role", this.form), { text: role });
    const label = put(prose(this.form, prompt), { id: newId() }).id;
    const entry = put(make("div", "lk-entry", this.form), { role: "group", "aria-labelledby": label });
    /** @param {unknown} [value] */
    const answer = (value) => {
      clearTimeout(this.drafting);
      this.drafting = 0;
      if (!entry.querySelector("[aria-disabled=true]")) this.send("answer", value);
    };
    if (isOnlyShown)
      put(make("p", "lk-aside", entry), { text: "This one needs typed code, which only the notebook can run." });
    else if (kind === "goal") button(entry, "Check", () => answer(), "lk-primary");
    else if (kind === "choice") {
      for (const [text, html] of choices) {
        put(
          button(entry, "", () => answer(text), "lk-choice"),
          { value: text },
        ).innerHTML = html;
      }
    } else {
      const box = /** @type {HTMLInputElement} */ (make(kind === "text" ? "textarea" : "input", "", entry));
      this.box = put(box, { placeholder: how, "aria-labelledby": label, autocomplete: "off", maxlength: 10000 });
      box.value = draft || (attempts.at(-1)?.given ?? "");
      box.oninput = () => {
        if (kind !== "text" || this.drafting) return;
        this.drafting = setTimeout(() => {
          this.drafting = 0;
          this.send("draft", box.value);
        }, DRAFT_MILLISECONDS);
      };
      const words = { Predict: "Guess", Explain: "Compare" }[role] ?? "Check";
      button(entry, words, () => answer(box.value), "lk-primary");
      box.onkeydown = (event) => {
        if (event.key === "Enter" && !event.shiftKey && kind !== "text") answer(box.value);
      };
    }
  }

  /** @param {CardSpec} card */
  drawOutcome({ question, answer, worked }) {
    put(this.element, { "data-role": "Predict" });
    put(this.form, { class: "lk-role", text: "What happened?" });
    if (answer.revealed && worked) {
      prose(this.feedback, worked);
      return;
    }
    const [guess] = answer.attempts;
    const text = guess
      ? `You guessed “${guess.given}”.`
      : `You have not yet made a guess about ${question.topic}, above.`;
    put(make("p", "", this.feedback), { text });
    const words = guess ? "Compare it with what happened" : "Show me without a guess";
    button(this.feedback, words, () => this.send("reveal"), guess ? "lk-primary" : "lk-quiet");
  }

  /** @param {CardSpec} card */
  drawReview({ questions, answers, student }) {
    if (!this.drawnFor) this.drawSigning(student);
    this.drawnFor = "review";
    /** @param {(attempts: AttemptSpec[], revealed: boolean) => unknown} test */
    const topics = (test) =>
      questions.filter(({ name }) => test(answers[name]?.attempts ?? [], answers[name]?.revealed));
    const [open, first] = [topics((attempts) => !attempts.length), topics((attempts) => attempts[0]?.right)];
    const marked = topics((attempts) => typeof attempts[0]?.right === "boolean");
    const done = `You have answered ${questions.length - open.length} of ${questions.length} questions.`;
    const score = marked.length ? ` Right first time: ${first.length} of ${marked.length} checked.` : "";
    put(make("p", "lk-lead", this.feedback), { text: done + score });
    const groups = {
      "Worth another look": topics((attempts) => attempts[0]?.right === false),
      "Not answered yet": open,
    };
    const named = new Set(); // several questions may share a topic
    for (const [heading, found] of Object.entries(groups)) {
      const listed = found
        .map(({ topic }) => topic)
        .filter((topic) => !named.has(topic) && named.add(topic))
        .join("; ");
      if (listed) put(make("p", "", this.feedback), { text: `${heading}: ${listed}.` });
    }
    if (open.length === questions.length) return;
    const clear = button(this.feedback, "Clear my answers", () => {
      put(clear, { text: "Press again to clear them all, for good" }).onclick = () => this.send("clear");
    });
    put(clear, { class: "lk-quiet" });
  }

  /** @param {string | undefined} student It is undefined where nothing can be handed in. */
  drawSigning(student) {
    put(make("div", "lk-role", this.form), { text: "Your work in this lesson" });
    if (student === undefined) return;
    const label = put(make("label", "lk-entry", this.form), { text: "To hand it in, type your student ID, and save:" });
    const box = /** @type {HTMLInputElement} */ (put(make("input", "", label), { maxlength: 100 }));
    box.value = student;
    box.oninput = () => this.send("sign", box.value);
  }
}
