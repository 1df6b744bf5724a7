// A page's questions. Python recorded the reply to each answer that can be told apart, and this looks it up.

import { make, put } from "./dom.js";
import { Card } from "./question.js";

const GUESS = "\ue000"; // where a guess that was typed goes, in a worked answer

/**
 * The labels or terms in an answer, whatever stands between them.
 * @param {string} text
 * @param {boolean} inOrder
 */
function wordsOf(text, inOrder) {
  const words = (text.toLowerCase().match(/[\p{L}\d_:]+/gu) ?? []).filter((word) => word !== "and");
  return String(inOrder ? words : words.sort());
}

/**
 * A reply, or else a sentence that says why this is no answer.
 * @param {StoredCard} stored
 * @param {string} typed
 * @returns {AttemptSpec | string}
 */
function replyTo({ question: { kind, how }, replies, tolerance, otherwise }, typed) {
  const given = typed.trim();
  const number = Number(given.replace("−", "-").replace(otherwise === null ? /%$/ : /^$/, ""));
  if (!given) return "Type your answer in the box first.";
  if (kind === "number" && !Number.isFinite(number)) return `Give ${how}. A decimal has a point, and no comma.`;
  const removals = (/** @type {string} */ text) => text.match(/[-−]/g)?.length ?? 0;
  const found = replies.find(([answer]) => {
    if (kind === "number") return Math.abs(number - answer) <= tolerance * (1 + 1e-9);
    if (kind === "choice") return answer === typed;
    const signsAgree = kind !== "path" || !/[-−+]/.test(given) || removals(given) === removals(String(answer));
    return signsAgree && wordsOf(given, kind === "path") === wordsOf(String(answer), kind === "path");
  });
  return { ...(found?.[1] ?? { right: otherwise === null ? null : false, hint: otherwise ?? "" }), given };
}

export class PageQuestions {
  /** @type {[Card, StoredCard][]} */
  cards = [];
  /** @type {Record<string, Record<string, AnswerSpec>>} by lesson and question */
  answers = {};

  /** @param {(view: number, goal: string) => Promise<AttemptSpec>} judge */
  constructor(judge) {
    this.judge = judge;
  }

  /** Its number is the version of what is stored. */
  storedAs = (/** @type {string} */ lesson) => `labkit-answers-1 ${location.pathname.replace(/[^/]*$/, "")} ${lesson}`;

  /** @param {string} lesson */
  of(lesson) {
    try {
      this.answers[lesson] = JSON.parse(localStorage.getItem(this.storedAs(lesson)) ?? "null") ?? this.answers[lesson];
    } catch {} // a private window may refuse, and the answers then last until it closes
    this.answers[lesson] ??= {};
    return this.answers[lesson];
  }

  /**
   * @param {Element} element
   * @param {StoredCard} stored
   */
  add(element, stored) {
    const card = new Card(element, async (action, value) => {
      const { lesson, question, view } = stored;
      /** @type {AttemptSpec | string | null} */
      let reply = null;
      if (action === "answer" && question.kind === "goal") reply = await this.judge(view, `${lesson}.${question.name}`);
      else if (action === "answer") reply = replyTo(stored, String(value));
      if (typeof reply === "string") return this.draw(card, stored, reply);
      this.keep(stored, action, reply, action === "draft" ? String(value) : undefined);
      for (const each of this.cards)
        if (!question || !each[1].question || each[1].question.name === question.name) this.draw(...each);
    });
    this.cards.push([card, stored]);
    this.draw(card, stored);
  }

  /**
   * @param {StoredCard} stored
   * @param {string} action
   * @param {AttemptSpec | null} reply
   * @param {string} [draft]
   */
  keep({ lesson, question }, action, reply, draft) {
    const answers = action === "clear" ? {} : this.of(lesson);
    if (question) {
      const { attempts = [], revealed = false, draft: earlier } = answers[question.name] ?? {};
      const added = reply?.right === null ? [reply] : [...attempts, ...(reply ? [reply] : [])];
      answers[question.name] = {
        attempts: added,
        revealed: revealed || action === "reveal",
        draft: reply ? "" : (draft ?? earlier),
      };
    }
    this.answers[lesson] = answers;
    try {
      localStorage.setItem(this.storedAs(lesson), JSON.stringify(answers));
    } catch {}
  }

  /**
   * @param {Card} card
   * @param {StoredCard} stored
   */
  draw(card, stored, refusal = "") {
    const answers = this.of(stored.lesson);
    const answer = answers[stored.question?.name] ?? { attempts: [], revealed: false };
    const guess = answer.attempts[0]?.given ?? "";
    const { [GUESS]: typed, "": plain, ...byChoice } = stored.worked ?? {};
    const escaped = put(make("span"), { text: guess }).innerHTML;
    const worked =
      (guess && typed?.replace(GUESS, () => escaped)) || (Object.hasOwn(byChoice, guess) ? byChoice[guess] : plain);
    card.show({ ...stored, answer, answers, worked, refusal });
  }
}
