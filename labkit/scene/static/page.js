// Brings a page's views and questions to life.

import { PageQuestions } from "./page_questions.js";
import { PageView } from "./page_view.js";
import { Recorded } from "./recorded.js";

/** @type {{views: StoredView[], cards: StoredCard[], notebook: string, folder: string}} */
const page = JSON.parse(document.getElementById("labkit-page")?.textContent ?? "");

const views = page.views.map((stored, number) => {
  const element = /** @type {HTMLElement} */ (document.querySelector(`[data-view="${number}"]`));
  const recorded = new Recorded(stored, number, page.folder);
  // The second chunk has what the lesson asks for, so it is fetched before it is needed.
  const sight = new IntersectionObserver((entries) => {
    if (stored.index.length > 1 && entries.some((each) => each.isIntersecting)) recorded.chunk(1);
  });
  sight.observe(element);
  return new PageView(element, recorded, page.notebook);
});

const questions = new PageQuestions(async (view, goal) => {
  await views[view].settled;
  return page.views[view].verdicts[views[view].now?.goals[goal] ?? 0];
});
for (const [number, stored] of page.cards.entries()) {
  questions.add(/** @type {Element} */ (document.querySelector(`[data-card="${number}"]`)), stored);
}
