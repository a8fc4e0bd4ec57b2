// Draws only the rows in view, and at most one span for each pixel, so any job stays quick.
"use strict";
const ROW = 18, AXIS = 22, GUTTER = 190, FEW_TRACKS = 12, NARROWEST_US = 0.001;
const WORKS = ["compute", "communication", "overhead", "wait"];
const byId = (id) => document.getElementById(id);

async function unpack() {
  const text = atob(byId("spans").textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const buffer = await new Response(stream).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true), at = 8 + length;
  const job = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, length)));
  job.start = new Float64Array(buffer, at, job.count);
  job.end = new Float64Array(buffer, at + 8 * job.count, job.count);
  job.code = new Uint32Array(buffer, at + 16 * job.count, job.count); // 2 * label + is critical
  return job;
}

// The first index from `low` for which `test` holds, given that it holds for all later ones.
function firstWhere(low, high, test) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

const micro = (us, digits = 3) => `${us.toLocaleString("en", { maximumFractionDigits: digits })} us`;

class Timeline {
  constructor(job) {
    this.job = job;
    this.canvas = byId("canvas");
    this.viewport = byId("viewport");
    this.total = job.end.reduce((a, b) => Math.max(a, b), NARROWEST_US);
    this.ranks = new Map();
    for (const row of job.rows) {
      if (!this.ranks.has(row.rank)) this.ranks.set(row.rank, []);
      this.ranks.get(row.rank).push(row);
    }
    const cores = (this.ranks.get(job.open) ?? []).filter((row) => row.core);
    this.opened = new Set(cores.length <= FEW_TRACKS ? [job.open] : []);
    this.listen();
    this.layOut();
    this.show(0, this.total);
  }

  layOut() {
    this.lines = [];
    for (const [rank, rows] of this.ranks) {
      const cores = rows.filter((row) => row.core), isOpen = this.opened.has(rank);
      const mark = cores.length ? (isOpen ? "\u25be " : "\u25b8 ") : "";
      this.lines.push({ heading: rank, name: `${mark}rank ${rank}` });
      this.lines.push(...rows.filter((row) => !row.core), ...(isOpen ? cores : []));
    }
    const whole = AXIS + ROW * this.lines.length;
    this.height = Math.min(whole, Math.floor(0.6 * innerHeight));
    this.canvas.style.height = `${this.height}px`;
    byId("filler").style.height = `${whole - this.height}px`;
    this.width = Math.max(this.canvas.clientWidth, GUTTER + 1);
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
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

  pan(pixels) {
    this.show(this.time(GUTTER + pixels), this.time(this.width + pixels));
  }

  x(time) { return GUTTER + ((time - this.from) / (this.to - this.from)) * (this.width - GUTTER); }
  y(line) { return AXIS + line * ROW - this.viewport.scrollTop; }
  time(x) { return this.from + ((x - GUTTER) / (this.width - GUTTER)) * (this.to - this.from); }

  draw() {
    const pen = this.canvas.getContext("2d"), style = getComputedStyle(document.documentElement);
    this.colours = {};
    for (const name of [...WORKS, "paper", "ink", "faint", "rule", "band", "critical"])
      this.colours[name] = style.getPropertyValue(`--${name}`);
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const first = Math.floor(this.viewport.scrollTop / ROW);
    const inView = this.lines.slice(first, first + Math.ceil(this.height / ROW));
    inView.forEach((line, i) => (line.top = this.y(first + i)));
    for (const line of inView) if (line.spans) this.drawSpans(pen, line);
    this.drawArrows(pen, inView);
    for (const line of inView) {
      pen.fillStyle = this.colours[line.spans ? "paper" : "band"];
      pen.fillRect(0, line.top, line.spans ? GUTTER : this.width, ROW);
      pen.fillStyle = this.colours[line.spans ? "faint" : "ink"];
      pen.fillText(line.name, line.spans ? 18 : 6, line.top + ROW / 2, GUTTER - 24);
    }
    this.drawAxis(pen);
  }

  drawSpans(pen, { spans: [low, high], top }) {
    const { start, end, code, labels } = this.job;
    let i = firstWhere(low, high, (n) => end[n] >= this.from);
    while (i < high && start[i] <= this.to) {
      const left = Math.max(this.x(start[i]), GUTTER);
      const width = Math.max(Math.min(this.x(end[i]), this.width) - left, 1);
      const [work, name] = labels[code[i] >> 1];
      pen.fillStyle = this.colours[WORKS[work]];
      pen.fillRect(left, top + 2, width > 4 ? width - 1 : width, ROW - 4);
      if (code[i] & 1) {
        pen.fillStyle = this.colours.critical;
        pen.fillRect(left, top + ROW - 3, width, 3);
      }
      if (width > 40) {
        const fits = Math.floor((name.length * (width - 8)) / pen.measureText(name).width);
        pen.fillStyle = WORKS[work] === "wait" ? this.colours.ink : "#fff";
        pen.fillText(fits < name.length ? `${name.slice(0, fits - 2)}\u2026` : name, left + 3, top + ROW / 2);
      }
      const drawn = this.time(left + width);
      i = firstWhere(i + 1, high, (n) => end[n] > drawn);
    }
  }

  drawArrows(pen, inView) {
    const { start, end, arrows } = this.job, lines = inView.filter((line) => line.spans);
    const lineOf = (i) => lines.find(({ spans }) => spans[0] <= i && i < spans[1]);
    pen.strokeStyle = this.colours.ink;
    pen.lineWidth = 0.6;
    pen.beginPath();
    for (const [cause, effect] of arrows) {
      if (start[effect] < this.from || end[cause] > this.to) continue;
      const from = lineOf(cause), to = from && lineOf(effect);
      if (!to) continue;
      pen.moveTo(this.x(end[cause]), from.top + ROW / 2);
      pen.lineTo(this.x(start[effect]), to.top + ROW / 2);
    }
    pen.stroke();
  }

  drawAxis(pen) {
    pen.fillStyle = this.colours.paper;
    pen.fillRect(0, 0, this.width, AXIS);
    const rough = this.time(GUTTER + 110) - this.from, decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find((each) => each * decade >= rough);
    for (let n = Math.ceil(this.from / step); n * step <= this.to; n++) {
      pen.fillStyle = this.colours.rule;
      pen.fillRect(this.x(n * step), 4, 1, AXIS - 4);
      pen.fillStyle = this.colours.faint;
      pen.fillText(micro(n * step, 6), this.x(n * step) + 4, AXIS / 2);
    }
  }

  lineAt({ offsetY }) {
    const number = Math.floor((offsetY - AXIS + this.viewport.scrollTop) / ROW);
    return offsetY >= AXIS ? this.lines[number] : undefined;
  }

  spanAt(event) {
    const line = this.lineAt(event), { start, end } = this.job;
    if (!line?.spans || event.offsetX < GUTTER) return undefined;
    const i = firstWhere(...line.spans, (n) => end[n] >= this.time(event.offsetX - 1));
    return i < line.spans[1] && start[i] <= this.time(event.offsetX + 1) ? i : undefined;
  }

  describe(event) {
    const i = this.spanAt(event), { start, end, code, labels } = this.job;
    if (i === undefined) return;
    const line = this.lineAt(event), [, name, source] = labels[code[i] >> 1];
    const when = `${micro(end[i] - start[i])} from ${micro(start[i])}`;
    const critical = code[i] & 1 ? ", on the critical path" : "";
    byId("detail").textContent = `${name}: ${when} on rank ${line.rank}, ${line.name}${critical}\n${source}`;
  }

  listen() {
    const { canvas, viewport } = this;
    const keys = { w: () => this.zoom(0.7), s: () => this.zoom(1 / 0.7), a: () => this.pan(-80), d: () => this.pan(80) };
    byId("zoom-in").onclick = () => this.zoom(0.5);
    byId("zoom-out").onclick = () => this.zoom(2);
    byId("fit").onclick = () => this.show(0, this.total);
    viewport.onscroll = () => this.draw();
    onresize = () => (this.layOut(), this.draw());
    onkeydown = (event) => event.ctrlKey || event.metaKey || keys[event.key]?.();
    canvas.onpointermove = (event) => (event.buttons ? this.pan(-event.movementX) : this.describe(event));
    canvas.onwheel = (event) => {
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(event.deltaY / 300), this.time(event.offsetX));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX);
      else return;
      event.preventDefault();
    };
    canvas.onclick = (event) => {
      const rank = this.lineAt(event)?.heading;
      if (rank === undefined) return;
      if (!this.opened.delete(rank)) this.opened.add(rank);
      this.layOut();
      this.draw();
    };
    canvas.ondblclick = (event) => {
      const i = this.spanAt(event);
      if (i === undefined) return;
      const margin = (this.job.end[i] - this.job.start[i]) / 10;
      this.show(this.job.start[i] - margin, this.job.end[i] + margin);
    };
  }
}

unpack().then((job) => (window.timeline = new Timeline(job)));
