// What concerns a whole view and not only its board: keys, full screen, and what ipywidgets leaves unnamed.

function inhabit(view, board) {
  const stage = view.closest(".labkit-workbench") ?? view;
  const listening = new AbortController();
  const on = (target, type, handler) => target.addEventListener(type, handler, { signal: listening.signal });
  const refocus = () => board.element.focus({ preventScroll: true });

  on(stage, "keydown", (event) => {
    // Saving and running cells still belong to Jupyter. Any other key would insert, delete or leave a cell.
    if (!view.offsetParent && view !== document.fullscreenElement) return;
    if (event.ctrlKey || event.metaKey || event.altKey || (event.key === "Enter" && event.shiftKey)) return;
    event.stopPropagation();
    const ownsArrows = event.key.startsWith("Arrow") && event.target.matches("input, select, [role=slider], [contenteditable]");
    if (event.key === "Escape") {
      if (document.fullscreenElement) document.exitFullscreen();
      else stage.closest(".jp-Cell")?.focus();
    } else if (event.key in STEP_KEYS && !ownsArrows && !event.defaultPrevented) {
      event.preventDefault();
      board.send("step", STEP_KEYS[event.key]);
    }
  });

  on(view, "click", ({ target }) => {
    if (target.closest(".labkit-present")) {
      if (document.fullscreenElement) document.exitFullscreen();
      else stage.requestFullscreen().then(refocus);
    } else if (target.closest(".labkit-copy")) {
      const code = view.querySelector(".lk-code");
      getSelection().selectAllChildren(code);
      navigator.clipboard?.writeText(code.textContent);
    }
  });

  const describe = () => {
    for (const button of stage.querySelectorAll(":is(.labkit-pages, .labkit-tabs) button, .labkit-switch")) {
      put(button, { "aria-pressed": button.classList.contains("mod-active") });
    }
    for (const control of view.querySelectorAll(".labkit-bar :is(.noUi-handle, .widget-readout)")) {
      put(control, { "aria-label": control.closest(".widget-slider").querySelector(".widget-label").textContent });
      if (control.isContentEditable) put(control, { role: "textbox" });
    }
  };
  const watcher = new MutationObserver((changes) => {
    // A control that is switched off loses the focus, and the next key would go to Jupyter.
    if (changes.some(({ target }) => target.disabled && target === document.activeElement)) refocus();
    describe();
  });
  for (const bar of stage.querySelectorAll(".labkit-tabs, .labkit-bars")) {
    watcher.observe(bar, { subtree: true, childList: true, attributeFilter: ["class", "disabled"] });
  }
  describe();

  return () => {
    listening.abort();
    watcher.disconnect();
  };
}
