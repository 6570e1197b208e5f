// The live dial. It knows nothing of metrics or of Streamlit: board.py says what a board holds.

export class Dial {
  // `plotly` is a promise of the library. `commit(value, thumb)` hears of each finished move, and may answer
  // with an update whose board has a stop at a value that was typed. Without it, such a value snaps to a stop.
  // `click(x)` hears of clicks on a chart or in the matrix.
  constructor(parent, plotly, commit = () => {}, click = () => {}) {
    this.click = click;
    this.plotly = plotly;
    this.commit = commit;
    this.thumbs = [];
    this.charts = [];

    this.root = add(parent, "section", "board");
    this.sentences = add(this.root, "header", "sentences");
    this.verdict = add(this.sentences, "h1", "verdict");
    this.between = add(this.sentences, "p", "between");
    this.detail = add(this.sentences, "p", "detail");
    this.warning = add(this.sentences, "p", "warning");
    this.numberRow = add(this.root, "dl", "numbers");
    this.legend = add(this.root, "ul", "legend");
    this.chartRow = add(this.root, "div", "charts");
    const controls = add(this.chartRow, "div", "controls");
    this.entries = add(controls, "div", "entries");
    this.snapped = add(controls, "span", "snapped", { role: "status" });
    const track = add(controls, "div", "track");
    this.sliders = add(track, "div", "sliders");
    this.ticks = add(track, "div", "ticks", { ariaHidden: "true" });

    this.observer = new ResizeObserver(() => requestAnimationFrame(() => this.draw()));
    this.observer.observe(this.chartRow);
  }

  // `value` is a pair where the board has a second thumb.
  update(board, value) {
    const values = [value].flat();
    this.board = board;
    this.thumbs.splice(values.length).forEach((thumb) => thumb.remove());
    values.forEach((stop, place) => (this.thumbs[place] ??= new Thumb(this, place)).update(stop));
    this.build();
    this.show();
    this.draw();
  }

  destroy() {
    this.thumbs.forEach((thumb) => thumb.timer && thumb.commitNow());
    this.observer.disconnect();
    this.plotly.then((Plotly) => this.charts.forEach((chart) => Plotly.purge(chart.plot)));
    this.root.remove();
  }

  build() {
    const { numbers, legend, charts, matrix } = this.board;
    const terms = numbers.map((number) => number.label).join();
    if (terms !== this.terms) {
      this.terms = terms;
      this.numberRow.replaceChildren();
      this.numbers = numbers.map((number) => {
        const cell = add(this.numberRow, "div", "number");
        cell.dataset.term = number.name;
        explain(add(cell, "dt", "term", { textContent: number.label }), number.help);
        const line = add(cell, "dd", "line");
        return { value: add(line, "span", "value"), note: add(line, "span", "note") };
      });
    }

    this.legend.replaceChildren();
    for (const key of legend) {
      const entry = add(this.legend, "li", key.focus ? "key dial-key-focus" : "key");
      const line = { solid: "solid", dot: "dotted" }[key.dash] ?? "dashed";
      add(entry, "span", "swatch").style.borderTop = `3px ${line} ${key.colour}`;
      entry.append(key.name);
    }
    charts.forEach((spec, place) => (this.charts[place] ??= new Chart(this.chartRow, (x) => this.click(x))).update(spec));
    if (matrix && matrix.columns.length !== this.matrix?.cells[0].length) {
      this.matrix?.root.remove();
      this.matrix = new Matrix(this.chartRow, matrix, this.commit && ((cell) => this.click(cell)));
    }
  }

  async draw() {
    if (!this.board || !this.ticks.clientWidth) return;
    this.drawTicks();
    try {
      const Plotly = await this.plotly;
      this.charts.forEach((chart) => chart.draw(Plotly));
    } catch (error) {
      write(this.charts[0].root, `The charts could not be drawn: ${error.message}`);
    }
  }

  // The scale is uneven, so it is labelled: at the detents where there is room, or else evenly.
  drawTicks() {
    const { stops, labels, detents } = this.board;
    const last = Math.max(stops.length - 1, 1);
    const even = Array.from({ length: 7 }, (_, part) => Math.round((part * (stops.length - 1)) / 6));
    const taken = [];
    this.ticks.replaceChildren();
    for (const index of detents.length > 2 ? detents : [...detents, ...even]) {
      const centre = (index / last) * this.ticks.clientWidth;
      const half = labels[index].length * 3.4 + 6;
      if (taken.some(([other, reach]) => Math.abs(centre - other) < half + reach)) continue;
      taken.push([centre, half]);
      add(this.ticks, "span", "tick", { textContent: labels[index] }).style.left = `${centre}px`;
    }
  }

  show() {
    const { stops, verdict, detail, warning, numbers, matrix, second } = this.board;
    const indices = this.thumbs.map((thumb) => stops.indexOf(this.allowed(thumb, thumb.value)));
    const [index, secondIndex] = indices;
    this.root.ariaBusy = String(indices.includes(-1)); // A typed value, whose figures are on their way.
    if (indices.includes(-1)) return;
    this.matrix?.show(matrix, indices);
    const share = second && second.shares[secondIndex] - second.shares[index];
    write(this.snapped, "");
    write(this.verdict, at(verdict, index));
    write(this.between, second ? at(second.sentences, secondIndex).replace("{between}", percent(share)) : "");
    write(this.detail, at(detail, index));
    write(this.warning, at(warning, index));
    this.thumbs[0].show(index, `${at(verdict, index)} ${at(detail, index)}`);
    this.thumbs[1]?.show(secondIndex, this.between.textContent);
    numbers.forEach((number, place) => {
      const { value, note } = this.numbers[place];
      write(value, at(number.text, index));
      write(note, at(number.note, index));
      value.classList.toggle("dial-undefined", at(number.undefined, index));
    });
    this.charts.forEach((chart) => chart.show(indices));
  }

  // The nearest to `value` that a thumb may stand at: the second never passes the first.
  allowed(thumb, value) {
    return thumb.place ? (this.board.second.above ? Math.max : Math.min)(value, this.thumbs[0].value) : value;
  }

  // A sentence that wraps differently from stop to stop must not move the slider under the thumb.
  holdSentences(isHeld) {
    this.sentences.style.height = isHeld ? `${this.sentences.offsetHeight}px` : "";
  }
}
