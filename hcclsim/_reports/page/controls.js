// The pointer, the keyboard and the page's buttons, and what is in view at first.
const DRAG_PIXELS = 4; // A press that moves further is no click.

function listenToPointer(timeline, selection) {
  const { canvas } = timeline, spanAt = (event) => timeline.spanAt(event.offsetX, event.offsetY);
  let pressedAt = 0, lastX = 0;
  canvas.onpointerdown = (event) => void (pressedAt = lastX = event.clientX);
  canvas.onpointermove = (event) => {
    if (event.buttons) timeline.pan(lastX - event.clientX);
    else if (timeline.selected === undefined) selection.describe(spanAt(event));
    lastX = event.clientX;
  };
  canvas.onwheel = (event) => {
    if (event.ctrlKey || event.metaKey) timeline.zoom(Math.exp(event.deltaY / 300), timeline.time(event.offsetX));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) timeline.pan(event.deltaX);
    else return;
    event.preventDefault();
  };
  canvas.onclick = (event) => {
    if (Math.abs(event.clientX - pressedAt) > DRAG_PIXELS) return;
    const line = timeline.lineAt(event.offsetY);
    selection.pin(spanAt(event), line);
    if (line?.isHeading) selection.enter();
  };
  canvas.ondblclick = (event) => spanAt(event) === undefined || selection.fillView(spanAt(event));
}

function listenToKeys(timeline, selection) {
  const anywhere = {
    w: () => timeline.zoom(0.7),
    s: () => timeline.zoom(1 / 0.7),
    a: () => timeline.pan(-80),
    d: () => timeline.pan(80),
    n: () => selection.stepPlace(1),
    p: () => selection.stepPlace(-1),
    "[": () => selection.follow(timeline.causes),
    "]": () => selection.follow(timeline.effects),
    Escape: () => selection.pin(undefined, timeline.current),
  };
  // Elsewhere, these scroll the page or press a button.
  const inTimeline = {
    ArrowUp: () => selection.stepLine(-1),
    ArrowDown: () => selection.stepLine(1),
    ArrowLeft: () => selection.stepSpan(-1),
    ArrowRight: () => selection.stepSpan(1),
    Enter: () => selection.enter(),
  };
  onkeydown = (event) => {
    const action = anywhere[event.key] ?? (event.target === timeline.viewport && inTimeline[event.key]);
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}

function markScope(number) {
  document.querySelectorAll(".path").forEach((table, each) => (table.hidden = each !== number));
  for (const button of document.querySelectorAll("#launches button"))
    button.setAttribute("aria-pressed", Number(button.dataset.scope) === number);
}

function showScope(timeline, number) {
  const { from = 0, to = timeline.total, rank = timeline.job.slowest } = timeline.job.scopes[number];
  markScope(number);
  timeline.showPath(number);
  timeline.show(from, to);
  timeline.scrollTo(timeline.headings[rank]);
}

function listenToButtons(timeline, selection) {
  byId("zoom-in").onclick = () => timeline.zoom(0.5);
  byId("zoom-out").onclick = () => timeline.zoom(2);
  byId("fit").onclick = () => timeline.show(0, timeline.total);
  document.onclick = ({ target: { dataset } }) => {
    if (dataset.scope) showScope(timeline, Number(dataset.scope));
    if (!dataset.span) return;
    selection.reveal(Number(dataset.span));
    timeline.viewport.focus({ preventScroll: true });
    byId("timeline").scrollIntoView({ block: "nearest" });
  };
}

// The first error's first place, or else the slowest rank.
function showFirst(timeline, selection) {
  const { job } = timeline, fault = job.places.find((place) => place.severity === "error");
  const rank = fault ? job.row(fault.span).rank : job.slowest;
  const cores = job.rowsOfRank[rank].filter((row) => row.core);
  timeline.setOpen(rank, Boolean(fault) || cores.length <= FEW_TRACKS);
  timeline.scrollTo(timeline.headings[rank]);
  markScope(job.scope);
  if (fault) selection.reveal(fault.span);
  timeline.show(0, timeline.total);
}

Job.unpack().then((job) => {
  const timeline = (window.timeline = new Timeline(job)), selection = new SpanSelection(timeline);
  for (const listen of [listenToPointer, listenToKeys, listenToButtons]) listen(timeline, selection);
  timeline.viewport.onscroll = () => timeline.draw();
  onresize = () => timeline.layOut();
  showFirst(timeline, selection);
});
