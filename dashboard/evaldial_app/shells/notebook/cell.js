// Follows dial.js and packed.js. A Dial in a notebook's output, which talks to Python through link.js if it can.

const CHECK_MS = 1000;
const CARRIER = "[data-evaldial-plotly]";

// One output carries plotly.js for all. They are drawn in any order, so the others wait for it.
const shared = (window.evaldialCells ??= Promise.withResolvers());

class CellDial extends HTMLElement {
  async connectedCallback() {
    const { state, evaldialPlotly: packed, link } = this.dataset;
    if (packed) shared.unpacking ??= unpackPlotly(packed).then(shared.resolve, shared.reject);
    // Jupyter's rules for rendered Markdown would lay out the dial's headings, lists and table as prose.
    this.closest(".jp-RenderedHTMLCommon")?.classList.remove("jp-RenderedHTMLCommon");
    await (this.mounting ??= this.mount(state));
    if (!this.isConnected || this.timer) return;
    this.listener ??= ({ detail }) => this.hear(detail);
    window.addEventListener(`evaldial from ${link}`, this.listener);
    this.timer = setInterval(() => this.check(), CHECK_MS);
    this.say({ kind: "hello" });
  }

  // JupyterLab takes a cell out of the page while it is out of sight, so the Dial is kept.
  disconnectedCallback() {
    window.removeEventListener(`evaldial from ${this.dataset.link}`, this.listener);
    this.timer = clearInterval(this.timer);
  }

  async mount(state) {
    const { board, value } = JSON.parse(await unpack(state));
    this.replaceChildren();
    this.dial = new Dial(this, shared.promise, null);
    this.status = Object.assign(document.createElement("p"), { className: "evaldial-quiet", role: "status" });
    this.append(this.status);
    this.dial.update(board, value);
    const frame = window.frameElement; // marimo puts an output in a frame that it measures before the dial is there.
    const fit = () => (frame.style.height = `${this.parentElement.offsetHeight + 20}px`);
    if (frame?.srcdoc) new ResizeObserver(fit).observe(this.parentElement);
  }

  say(detail) {
    if (detail.kind === "moved") [this.ariaBusy, this.movedAt] = ["true", Date.now()];
    window.dispatchEvent(new CustomEvent(`evaldial to ${this.dataset.link}`, { detail }));
  }

  hear({ kind, board, value, error }) {
    if (kind === "opened") return this.say({ kind: "hello" });
    const wasLinked = Boolean(this.dial.commit);
    this.dial.commit = kind === "closed" ? null : (value, thumb) => this.say({ kind: "moved", value, thumb });
    [this.error, this.ariaBusy] = [error, null];
    if (error) this.dial.thumbs.forEach((thumb) => Object.assign(thumb, { unanswered: [], received: null }));
    if (board) this.dial.update(board, value);
    if (!wasLinked) this.dial.thumbs.forEach((thumb) => thumb.commitNow()); // A move from before Python answered.
    this.showStatus();
  }

  // If the output with plotly.js was cleared, the first dial that Python can draw again takes it over.
  check() {
    const notebook = this.closest(".jp-Notebook") ?? document;
    this.toggleAttribute("data-evaldial-may-carry", Boolean(this.dial.commit) && this.misses !== Infinity);
    if (notebook.querySelector(CARRIER)) this.misses = 0;
    else if ((this.misses = (this.misses ?? 0) + 1) > 2 && notebook.querySelector("[data-evaldial-may-carry]") === this) {
      this.misses = Infinity; // It asks once: an output from before a reload cannot be drawn again.
      this.say({ kind: "carry", output: Number(this.dataset.output) });
    }
    if (shared.unpacking) this.dial.draw(); // The theme may have changed.
    this.showStatus();
  }

  showStatus() {
    const sentences = [
      this.error,
      // Nothing tells of a kernel that was shut down.
      this.ariaBusy && Date.now() - this.movedAt > CHECK_MS && "Python has not heard this move: it is busy, or has ended.",
      !this.dial.commit && "Python does not hear this dial now, so moving it changes no variable.",
      !shared.unpacking && "Its charts are drawn by code that another output holds. If that was removed, run this cell again.",
    ];
    write(this.status, sentences.filter(Boolean).join(" "));
  }
}
