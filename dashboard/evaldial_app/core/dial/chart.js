const OPEN_END_PIXELS = 1e4;
const PLOTLY_CONFIG = { displayModeBar: false, showSendToCloud: false, scrollZoom: false, typesetMath: false };

// A Plotly chart under marks of plain HTML, which move in 0.1 ms where a restyle takes 20.
class Chart {
  constructor(parent, click) {
    this.click = click;
    this.root = add(parent, "div", "chart", { role: "img" });
    this.plot = add(this.root, "div", "plot");
    this.clip = add(this.root, "div", "bands");
    this.points = add(this.root, "div", "points");
  }

  update(spec) {
    this.spec = spec;
    this.root.ariaLabel = spec.description;
    this.clip.replaceChildren();
    this.points.replaceChildren();
    this.marks = spec.marks.map((mark) => {
      if (mark.axis) return add(this.clip, "div", `band dial-band-${mark.axis}`);
      const point = add(this.points, "div", mark.large ? "point dial-point-large" : "point");
      point.style.background = mark.colour;
      return point;
    });
  }

  draw(Plotly) {
    const { color, fontFamily } = getComputedStyle(this.root);
    const { clientWidth: width, clientHeight: height } = this.root;
    const look = [this.spec.revision, color, width, height].join();
    if (look === this.look || !width) return;
    const first = !this.look;
    this.look = look;
    const { data, layout } = structuredClone(this.spec.figure); // Plotly writes into its arguments.
    Object.assign(layout, { width, height, font: { ...layout.font, color, family: fontFamily } });
    Plotly.react(this.plot, data, layout, PLOTLY_CONFIG).then(() => this.show(this.indices));
    if (!first) return;
    this.plot.on("plotly_afterplot", () => this.show(this.indices));
    this.plot.on("plotly_click", ({ points }) => this.spec.clickable && this.click(points[0].x));
  }

  // `indices` has the stop of each thumb.
  show(indices) {
    this.indices = indices;
    const layout = this.plot._fullLayout; // Private to Plotly; a browser test pins what is used of it.
    if (!layout || !indices) return;
    const { xaxis, yaxis, _size: area } = layout;
    const box = { left: `${area.l}px`, top: `${area.t}px`, width: `${area.w}px`, height: `${area.h}px` };
    Object.assign(this.clip.style, box);
    const pixel = (axis, value) => axis._offset + axis.l2p(value);

    this.spec.marks.forEach((mark, place) => {
      const [{ style }, index] = [this.marks[place], indices[mark.thumb]];
      if (!mark.axis) {
        const [x, y] = [at(mark.x, index), at(mark.y, index)];
        style.display = x === null || y === null ? "none" : "block";
        style.transform = `translate(${pixel(xaxis, x)}px, ${pixel(yaxis, y)}px)`;
        return;
      }
      const [axis, origin, upwards] = mark.axis === "x" ? [xaxis, area.l, 1] : [yaxis, area.t, -1];
      const end = (column, side) =>
        column === null ? side * upwards * OPEN_END_PIXELS : pixel(axis, at(column, index)) - origin;
      const ends = [end(mark.start, -1), end(mark.end, 1)];
      const [from, size] = [`${Math.min(...ends) - 1}px`, `${Math.abs(ends[1] - ends[0]) + 2}px`];
      Object.assign(style, mark.axis === "x" ? { left: from, width: size } : { top: from, height: size });
    });
  }
}
