// The selected span: its details under the timeline, and the ways to move on from it.
const MAX_LINKS = 6;

function element(name, text, properties = {}) {
  return Object.assign(document.createElement(name), { textContent: text }, properties);
}

class SpanSelection {
  constructor(timeline) {
    this.timeline = timeline;
    this.job = timeline.job;
  }

  // Pins a span's details, or with none, lets them follow the pointer again.
  pin(span, line) {
    const { timeline, job } = this, isNone = span === undefined;
    timeline.selected = span;
    timeline.current = line;
    timeline.causes = isNone ? [] : job.causes(span);
    timeline.effects = isNone ? [] : job.effects(span);
    byId("detail").classList.toggle("pinned", !isNone);
    this.describe(span);
    timeline.draw();
  }

  // Selects a span, and opens, scrolls and pans until it is in view.
  reveal(span, line = this.job.row(span)) {
    const { timeline, job } = this, { from, to } = timeline;
    if (!timeline.numbers.has(line)) timeline.setOpen(line.rank, true);
    this.pin(span, line);
    timeline.scrollTo(line, true);
    if (job.end[span] < from || job.start[span] > to) {
      const left = job.start[span] - (to - from) / 3;
      timeline.show(left, left + to - from);
    }
  }

  fillView(span) {
    const { start, end } = this.job, margin = (end[span] - start[span]) / 10 || this.timeline.total / 100;
    this.timeline.show(start[span] - margin, end[span] + margin);
  }

  describe(span) {
    if (span === undefined) return byId("detail").replaceChildren();
    const { job, timeline } = this, { work, name, source, awaited } = job.label(span), row = job.row(span);
    const start = micro(job.start[span]);
    const when = work === "blocked" ? `blocked from ${start}` : `${micro(job.end[span] - job.start[span])} from ${start}`;
    const critical = timeline.isCritical[span] ? ", on the critical path" : "";
    const waits = awaited ? `; waits for ${awaited.what}` : "";
    byId("detail").replaceChildren(
      element("p", `${name}: ${when} on rank ${row.rank}, ${row.name}${critical}${waits}`),
      element("code", source),
      ...job.placesOf(span).map(({ severity, rule, note }) =>
        element("p", `${severity}[${rule}]: ${note}`, { className: severity === "error" ? "bad" : "" })),
      ...(span === timeline.selected ? [this.links(span)] : []),
    );
  }

  links(span) {
    const { job, timeline } = this, links = element("p", "");
    const findings = new Set(job.placesOf(span).map((place) => place.finding));
    const others = job.places.filter((place) => findings.has(place.finding) && place.span !== span);
    const kinds = { after: timeline.causes, before: timeline.effects, "also marked": others.map((place) => place.span) };
    for (const [kind, spans] of Object.entries(kinds)) {
      for (const other of spans.slice(0, MAX_LINKS)) {
        const row = job.row(other), rank = row.rank === job.row(span).rank ? "" : `rank ${row.rank}, `;
        const button = element("button", `${kind}: ${job.label(other).name} on ${rank}${row.name}`);
        button.dataset.span = other;
        links.append(button);
      }
      if (spans.length > MAX_LINKS) links.append(`and ${spans.length - MAX_LINKS} more `);
    }
    return links;
  }

  // Up or down a line, to the span there that is nearest in time.
  stepLine(step) {
    const { timeline, job } = this, { lines, numbers, current, selected } = timeline;
    const number = current ? numbers.get(current) + step : Math.ceil(timeline.viewport.scrollTop / ROW);
    const line = lines[Math.min(Math.max(number, 0), lines.length - 1)];
    const time = selected === undefined ? timeline.from : (job.start[selected] + job.end[selected]) / 2;
    this.pin(line.ids?.[Math.min(job.firstFrom(line.ids, time), line.ids.length - 1)], line);
    if (line.isHeading) byId("detail").replaceChildren(element("p", `rank ${line.rank} ${line.note}`));
    timeline.scrollTo(line, true);
  }

  // Along the line. On a heading, right opens the rank and left folds it.
  stepSpan(step) {
    const { current, selected } = this.timeline;
    if (!current) return this.stepLine(0);
    if (current.isHeading) return this.timeline.setOpen(current.rank, step > 0);
    const span = current.ids[current.ids.indexOf(selected) + step];
    if (span !== undefined) this.reveal(span, current);
  }

  stepPlace(step) {
    const spans = [...this.job.marked];
    const at = spans.indexOf(this.timeline.selected);
    if (spans.length) this.reveal(spans.at(at < 0 ? 0 : (at + step) % spans.length));
  }

  follow(spans) {
    if (spans?.length) this.reveal(spans[0]);
  }

  enter() {
    const { current, selected, opened } = this.timeline;
    if (current?.isHeading) this.timeline.setOpen(current.rank, !opened.has(current.rank));
    else if (selected !== undefined) this.fillView(selected);
  }
}
