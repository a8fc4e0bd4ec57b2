// The job's spans, as page_data.py packs them. A span is a number, and a row holds a run of those.
"use strict";
const byId = (id) => document.getElementById(id);
const micro = (us, digits = 3) => `${us.toLocaleString("en", { maximumFractionDigits: digits })} us`;

// The first index from `low` for which `test` holds, given that it holds for all later ones.
function firstWhere(low, high, test) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

class Job {
  static async unpack() {
    const text = atob(byId("spans").textContent), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Job(await new Response(stream).arrayBuffer());
  }

  constructor(buffer) {
    const length = new DataView(buffer).getUint32(0, true);
    Object.assign(this, JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, length))));
    let at = 8 + length;
    const take = (Kind, count) => {
      const column = new Kind(buffer, at, count);
      at += column.byteLength;
      return column;
    };
    this.start = take(Float64Array, this.count);
    this.end = take(Float64Array, this.count);
    this.labelNumbers = take(Uint32Array, this.count);
    for (const scope of this.scopes) scope.path = take(Uint32Array, scope.count);
    const numbers = new Uint32Array(this.count).map((_, i) => i);
    this.marked = new Set(this.places.map((place) => place.span));
    this.rowsOfRank = this.ranks.map(() => []);
    for (const row of this.rows) {
      row.ids = numbers.subarray(...row.spans);
      this.rowsOfRank[row.rank].push(row);
    }
  }

  label(span) { return this.labels[this.labelNumbers[span]]; }
  row(span) { return this.rows[firstWhere(0, this.rows.length, (n) => this.rows[n].spans[1] > span)]; }
  placesOf(span) { return this.places.filter((place) => place.span === span); }

  // The position in `ids` of the first span that ends at `time` or later.
  firstFrom(ids, time) { return firstWhere(0, ids.length, (n) => this.end[ids[n]] >= time); }

  // A call that was blocked for good is drawn to the right edge, unless its row goes on.
  isEndless(span) { return this.label(span).work === "blocked" && span === this.row(span).spans[1] - 1; }

  // What a span comes after: a turn's Commit, a Wait's turn, or the work that ended a wait.
  causes(span) {
    const causes = this.arrows.filter(([, effect]) => effect === span).map(([cause]) => cause);
    const ender = this.ender(span);
    return ender === undefined ? causes : [...causes, ender];
  }

  effects(span) { return this.arrows.filter(([cause]) => cause === span).map(([, effect]) => effect); }

  // Time is exact, so it ends just when the wait does. Work is preferred to another wait.
  ender(wait) {
    const { awaited, work } = this.label(wait), time = this.end[wait];
    if (work !== "wait" || !awaited?.owner) return undefined;
    const found = this.rowsOfRank[awaited.rank ?? this.row(wait).rank]
      .filter((row) => row.owner === awaited.owner && (!awaited.track || row.track === awaited.track))
      .map((row) => row.ids[this.firstFrom(row.ids, time)])
      .filter((span) => span !== wait && this.end[span] === time);
    return found.find((span) => this.label(span).work !== "wait") ?? found[0];
  }
}
