// Draws only the rows in view, and at most one span for each pixel, so any job stays quick.
const ROW = 18, AXIS = 22, GUTTER = 250, RANK_WIDTH = 62, FEW_TRACKS = 16, NARROWEST_US = 0.001;
const COLOURS = "compute communication overhead wait blocked paper ink faint rule band critical chosen".split(" ");

class Timeline {
  constructor(job) {
    this.job = job;
    this.canvas = byId("canvas");
    this.viewport = byId("viewport");
    // A failure is often at the very end, and needs room to be seen.
    const margin = job.places.length ? 1.15 : 1;
    const last = Math.max(...job.scopes.map((scope) => scope.to ?? 0), NARROWEST_US);
    this.total = margin * job.end.reduce((a, b) => Math.max(a, b), last);
    this.headings = job.ranks.map((note, rank) => ({ rank, note, isHeading: true }));
    this.opened = new Set();
    this.selected = undefined; // a span
    this.current = undefined; // the line that the keyboard is on
    [this.from, this.to] = [0, this.total];
    this.showPath(job.scope);
  }

  // Underlines one scope's critical path. It also gets a row in each rank, whose cores may be folded.
  showPath(number) {
    const { job } = this, onCores = job.ranks.map(() => []);
    this.isCritical = new Uint8Array(job.count);
    for (const span of job.scopes[number].path) {
      const row = job.row(span);
      this.isCritical[span] = 1;
      if (row.core) onCores[row.rank].push(span);
    }
    this.pathRows = onCores.map((ids, rank) => (ids.length ? [{ rank, ids, name: "cores on the critical path" }] : []));
    this.layOut();
  }

  hasCores(rank) { return this.job.rowsOfRank[rank].some((row) => row.core); }

  setOpen(rank, isOpen) {
    if (isOpen) this.opened.add(rank);
    else this.opened.delete(rank);
    this.layOut();
  }

  layOut() {
    this.lines = this.job.rowsOfRank.flatMap((rows, rank) => [
      this.headings[rank],
      ...rows.filter((row) => !row.core),
      ...this.pathRows[rank],
      ...(this.opened.has(rank) ? rows.filter((row) => row.core) : []),
    ]);
    this.numbers = new Map(this.lines.map((line, number) => [line, number]));
    if (this.current && !this.numbers.has(this.current)) this.current = this.headings[this.current.rank];
    const whole = AXIS + ROW * this.lines.length;
    this.height = Math.min(whole, Math.max(Math.floor(0.55 * innerHeight), AXIS + 4 * ROW));
    this.viewport.style.height = this.canvas.style.height = `${this.height}px`;
    byId("filler").style.height = `${whole - this.height}px`;
    this.width = Math.max(this.canvas.clientWidth, GUTTER + 1);
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    this.draw();
  }

  show(from, to) {
    const length = Math.min(Math.max(to - from, NARROWEST_US), this.total);
    this.from = Math.min(Math.max(from, 0), this.total - length);
    this.to = this.from + length;
    byId("range").textContent = `${micro(this.from)} to ${micro(this.to)}`;
    this.draw();
  }

  zoom(factor, about = (this.from + this.to) / 2) {
    this.show(about - (about - this.from) * factor, about + (this.to - about) * factor);
  }

  pan(pixels) { this.show(this.time(GUTTER + pixels), this.time(this.width + pixels)); }

  // Puts a line at the top of the view, or with `ifHidden`, moves no further than it must.
  scrollTo(line, ifHidden = false) {
    const top = ROW * this.numbers.get(line), lowest = top + ROW + AXIS - this.height;
    this.viewport.scrollTop = ifHidden ? Math.min(Math.max(this.viewport.scrollTop, lowest), top) : top;
    this.draw();
  }

  x(time) { return GUTTER + ((time - this.from) / (this.to - this.from)) * (this.width - GUTTER); }
  y(line) { return AXIS + this.numbers.get(line) * ROW - this.viewport.scrollTop; }
  time(x) { return this.from + ((x - GUTTER) / (this.width - GUTTER)) * (this.to - this.from); }

  // A span's own row, or its rank's heading while that row is folded away.
  lineOf(span) {
    const row = this.job.row(span);
    return this.numbers.has(row) ? row : this.headings[row.rank];
  }

  // Its left edge and its width, within the view.
  box(span) {
    const left = Math.max(this.x(this.job.start[span]), GUTTER);
    const right = this.job.isEndless(span) ? this.width : Math.min(this.x(this.job.end[span]), this.width);
    return [left, Math.max(right - left, 1)];
  }

  isInRange(span) {
    return this.job.start[span] <= this.to && (this.job.end[span] >= this.from || this.job.isEndless(span));
  }

  lineAt(y) {
    return y >= AXIS ? this.lines[Math.floor((y - AXIS + this.viewport.scrollTop) / ROW)] : undefined;
  }

  // A marked span wins over its neighbours, since it may have no width.
  spanAt(x, y) {
    const { job } = this, line = this.lineAt(y);
    if (!line?.ids || x < GUTTER) return undefined;
    const isAt = (span, slack) => {
      const [left, width] = this.box(span);
      return this.isInRange(span) && left - slack <= x && x <= left + width + slack;
    };
    const marked = job.places.find(({ span }) => job.row(span) === line && isAt(span, 4));
    const near = (slack) => line.ids[Math.min(job.firstFrom(line.ids, this.time(x - slack)), line.ids.length - 1)];
    const slack = [0, 3].find((each) => isAt(near(each), each));
    return marked?.span ?? (slack === undefined ? undefined : near(slack));
  }

  draw() {
    const pen = this.canvas.getContext("2d"), style = getComputedStyle(document.documentElement);
    this.colours = Object.fromEntries(COLOURS.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const first = Math.floor(this.viewport.scrollTop / ROW);
    const inView = this.lines.slice(first, first + Math.ceil(this.height / ROW));
    for (const line of inView) {
      if (line.isHeading) this.fill(pen, "band", 0, this.y(line), this.width, ROW);
      else this.drawSpans(pen, line);
      this.drawCut(pen, line);
    }
    const visible = new Set(inView);
    this.drawArrows(pen, visible);
    this.drawPlaces(pen, visible);
    this.drawSelection(pen);
    for (const line of inView) this.drawName(pen, line);
    this.drawAxis(pen);
  }

  fill(pen, colour, ...rectangle) {
    pen.fillStyle = this.colours[colour];
    pen.fillRect(...rectangle);
  }

  drawName(pen, line) {
    const top = this.y(line), middle = top + ROW / 2;
    this.fill(pen, line === this.current ? "chosen" : line.isHeading ? "band" : "paper", 0, top, GUTTER, ROW);
    if (line.isHeading) {
      const mark = this.hasCores(line.rank) ? (this.opened.has(line.rank) ? "\u25be" : "\u25b8") : "";
      pen.fillStyle = this.colours[line.note.includes("fault") ? "critical" : "ink"];
      pen.fillText(mark, 4, middle);
      pen.fillText(`rank ${line.rank}${line.note && ` (${line.note})`}`, 14, middle, GUTTER - 20);
      return;
    }
    pen.fillStyle = this.colours.faint;
    pen.fillText(`rank ${line.rank}`, 14, middle, RANK_WIDTH - 16);
    pen.fillStyle = this.colours.ink;
    pen.fillText(line.name, RANK_WIDTH + 4, middle, GUTTER - RANK_WIDTH - 10);
  }

  drawSpans(pen, line) {
    const { job } = this, { ids } = line, top = this.y(line);
    let at = Math.min(job.firstFrom(ids, this.from), ids.length - 1);
    while (at < ids.length && this.isInRange(ids[at])) {
      const [left, width] = this.box(ids[at]), { work, name, awaited } = job.label(ids[at]);
      const isWait = work === "wait" || work === "blocked";
      this.fill(pen, work, left, top + 2, width > 4 ? width - 1 : width, ROW - 4);
      if (this.isCritical[ids[at]]) this.fill(pen, "critical", left, top + ROW - 3, width, 3);
      if (width > 40) {
        const text = awaited ? `${name}: for ${awaited.what}` : name, inset = job.marked.has(ids[at]) ? 9 : 3;
        const room = width - inset - 3, fits = Math.floor((text.length * room) / pen.measureText(text).width);
        pen.fillStyle = isWait ? this.colours.ink : "#fff";
        pen.fillText(fits < text.length ? `${text.slice(0, fits - 2)}\u2026` : text, left + inset, top + ROW / 2, room);
      }
      const drawn = this.time(left + width), next = firstWhere(at + 1, ids.length, (n) => job.end[ids[n]] > drawn);
      // The last span may be a blocked call, which has no length and must not be skipped.
      at = at < ids.length - 1 ? Math.min(next, ids.length - 1) : ids.length;
    }
  }

  drawCut(pen, line) {
    const cut = this.job.cuts[line.rank];
    if (cut === undefined || cut > this.to) return;
    const left = Math.max(this.x(cut), GUTTER);
    pen.globalAlpha = 0.12;
    this.fill(pen, "faint", left, this.y(line), this.width - left, ROW);
    pen.globalAlpha = 1;
    if (line.isHeading) pen.fillText("spans are missing from here on", left + 4, this.y(line) + ROW / 2);
  }

  arrow(pen, cause, effect) {
    const { job } = this, isWait = job.label(effect).work === "wait";
    pen.moveTo(this.x(job.end[cause]), this.y(this.lineOf(cause)) + ROW / 2);
    pen.lineTo(this.x((isWait ? job.end : job.start)[effect]), this.y(this.lineOf(effect)) + ROW / 2);
  }

  drawArrows(pen, visible) {
    const { job } = this;
    pen.strokeStyle = this.colours.faint;
    pen.lineWidth = 0.6;
    pen.beginPath();
    for (const [cause, effect] of job.arrows) {
      if (job.start[effect] < this.from || job.end[cause] > this.to) continue;
      if (visible.has(job.row(cause)) && visible.has(job.row(effect))) this.arrow(pen, cause, effect);
    }
    pen.stroke();
  }

  // A frame and a diamond at each place that a diagnostic is about.
  drawPlaces(pen, visible) {
    pen.lineWidth = 2;
    for (const { span, severity } of this.job.places) {
      const line = this.lineOf(span);
      if (!visible.has(line) || !this.isInRange(span)) continue;
      const [left, width] = this.box(span), top = this.y(line), middle = top + ROW / 2;
      pen.strokeStyle = pen.fillStyle = this.colours[severity === "error" ? "critical" : "communication"];
      if (!line.isHeading && width > 4) pen.strokeRect(left, top + 1, width, ROW - 2);
      pen.beginPath();
      for (const [dx, dy] of [[-6, 0], [0, -7], [6, 0], [0, 7]]) pen.lineTo(left + dx, middle + dy);
      pen.closePath();
      pen.strokeStyle = this.colours.paper;
      pen.stroke();
      pen.fill();
    }
  }

  // Its arrows are drawn wherever their other ends are, so that they point the way.
  drawSelection(pen) {
    const { selected } = this;
    if (selected === undefined) return;
    pen.strokeStyle = this.colours.ink;
    pen.lineWidth = 1.5;
    pen.beginPath();
    for (const cause of this.causes) this.arrow(pen, cause, selected);
    for (const effect of this.effects) this.arrow(pen, selected, effect);
    pen.stroke();
    if (!this.isInRange(selected)) return;
    const [left, width] = this.box(selected);
    const line = this.current?.ids?.includes(selected) ? this.current : this.lineOf(selected);
    pen.lineWidth = 2;
    pen.strokeRect(left - 1, this.y(line), width + 2, ROW);
  }

  drawAxis(pen) {
    this.fill(pen, "paper", 0, 0, this.width, AXIS);
    const rough = this.time(GUTTER + 110) - this.from, decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find((each) => each * decade >= rough);
    for (let n = Math.ceil(this.from / step); n * step <= this.to; n++) {
      this.fill(pen, "rule", this.x(n * step), 4, 1, AXIS - 4);
      pen.fillStyle = this.colours.faint;
      pen.fillText(micro(n * step, 6), this.x(n * step) + 4, AXIS / 2);
    }
  }
}
