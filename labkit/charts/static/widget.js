// Joins a board to its widget in the kernel.

function render({ model, el }) {
  const unhandled = () => {
    const events = model.get("events");
    return events.slice(events.findIndex((event) => event.id === handled) + 1);
  };
  const board = new Board(el, (action, value, { replacing = false } = {}) => {
    const waiting = unhandled().filter((event) => !(replacing && event.action === action));
    model.set("events", [...waiting, { id: Math.random().toString(36).slice(2), action, value }]);
    model.save_changes();
  });
  let handled;

  const readNames = () => (board.names = JSON.parse(model.get("names")));
  const showFrame = () => {
    const { scene: text, numbers } = model.get("frame");
    if (!text) return;
    const scene = JSON.parse(text);
    handled = scene.handled;
    board.show(scene, new Float32Array(numbers.buffer.slice(numbers.byteOffset, numbers.byteOffset + numbers.byteLength)));
  };
  model.on("change:names", readNames);
  model.on("change:frame", showFrame);
  readNames();
  showFrame();

  // The view's still picture is the next output. It is hidden for as long as the live view is here.
  let output, leave;
  const sight = new IntersectionObserver((entries) => {
    const top = el.closest(".labkit-chooser") ?? el.closest(".labkit-workbench") ?? el.closest(".labkit");
    if (top) leave ??= inhabit(el.closest(".labkit"), board);
    if (!output && top?.parentElement?.matches(".jp-OutputArea-output")) {
      output = top.closest(".jp-OutputArea-child");
      output?.setAttribute("data-labkit-live", "");
    }
    model.set("in_sight", entries.at(-1).isIntersecting);
    model.save_changes();
  });
  sight.observe(el);

  return () => {
    sight.disconnect();
    model.off("change:names", readNames);
    model.off("change:frame", showFrame);
    leave?.();
    if (!output?.querySelector(".labkit-chooser")) output?.removeAttribute("data-labkit-live");
    board.close();
  };
}

export default { render };
