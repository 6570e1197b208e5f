const DETENT_PIXELS = 6;
const COMMIT_DELAY_MS = 150; // A held arrow key commits once, when it is let go.

// One of a dial's values, with its slider and its field. `place` is 0 for the first thumb and 1 for the second.
class Thumb {
  constructor(dial, place) {
    this.dial = dial;
    this.place = place;
    this.unanswered = [];

    this.entry = add(dial.entries, "div", "entry");
    this.label = add(this.entry, "span", "label");
    this.field = add(this.entry, "input", "field", { inputMode: "decimal", autocomplete: "off" });
    this.slider = add(dial.sliders, "input", place ? "slider dial-second" : "slider", { type: "range", min: 0, step: 1 });

    this.slider.onpointerdown = () => this.grab();
    this.slider.onpointerup = this.slider.onpointercancel = () => this.release();
    this.slider.oninput = () => this.slide();
    this.slider.onchange = () => this.commitSoon();
    this.slider.onblur = () => this.timer && this.commitNow(); // Ahead of the click that took the focus.
    this.slider.onkeydown = (event) => this.jump(event);
    this.field.oninput = () => this.field.setCustomValidity("");
    this.field.onchange = () => this.type();
    this.field.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // In JupyterLab, Enter brings no change event.
      this.type();
    };
  }

  get board() {
    return this.dial.board;
  }

  update(value) {
    // An answer to an earlier move must not pull back a thumb that has moved on since.
    const answered = this.unanswered.indexOf(value);
    if (answered < 0 && value !== this.received && !this.dragging) {
      this.value = value;
      this.unanswered = [];
    }
    this.unanswered.splice(0, answered + 1);
    if (!this.board.stops.includes(this.value) && !this.unanswered.includes(this.value)) this.value = value;
    this.received = value;

    const { label, help } = this.board.thumbs[this.place];
    write(this.label, label);
    explain(this.label, help);
    this.slider.ariaLabel = label;
    this.field.ariaLabel = `${label}, typed`;
    this.slider.max = this.board.stops.length - 1;
  }

  remove() {
    this.entry.remove();
    this.slider.remove();
  }

  show(index, sentences) {
    const label = this.board.labels[index];
    this.slider.value = index;
    this.slider.setAttribute("aria-valuetext", `${label}. ${sentences}`);
    if (label !== this.shown || document.activeElement !== this.field) {
      this.field.value = this.shown = label;
      this.field.setCustomValidity("");
    }
  }

  moveTo(index) {
    this.value = this.dial.allowed(this, this.board.stops[index]);
    this.dial.show();
  }

  slide() {
    const index = this.slider.valueAsNumber;
    const reach = this.dragging ? (DETENT_PIXELS * this.board.stops.length) / this.slider.clientWidth : 0;
    const near = this.board.detents.filter((detent) => Math.abs(detent - index) <= reach);
    near.sort((one, other) => Math.abs(one - index) - Math.abs(other - index));
    this.moveTo(near[0] ?? index);
  }

  grab() {
    this.dragging = true;
    this.dial.holdSentences(true);
  }

  release() {
    this.dragging = false;
    this.dial.holdSentences(false);
    this.commitSoon();
  }

  jump(event) {
    const direction = { PageUp: 1, PageDown: -1 }[event.key];
    if (!direction) return;
    const beyond = this.board.detents.filter((detent) => (detent - this.slider.valueAsNumber) * direction > 0);
    if (!beyond.length) return;
    event.preventDefault();
    this.moveTo(direction > 0 ? Math.min(...beyond) : Math.max(...beyond));
    this.commitSoon();
  }

  type() {
    const [, digits, percent] = this.field.value.trim().replace(",", ".").match(/^(.*?)\s*(%?)$/);
    const { least, most, whole, areShares } = this.board.typed;
    const isPercent = percent || (areShares && Number(digits) >= 2 && Number(digits) <= 100);
    const value = Number(isPercent ? `${digits}e-2` : digits);
    if (!digits || !Number.isFinite(value)) {
      this.field.setCustomValidity("Type a number, such as 0.9.");
      this.field.reportValidity();
      return;
    }
    const within = Math.min(Math.max(whole ? Math.floor(value) : value, least ?? -Infinity), most ?? Infinity);
    this.value = this.dial.allowed(this, within);
    if (!this.dial.commit && !this.board.stops.includes(this.value)) return this.snap();
    this.shown = null;
    this.dial.show();
    this.commitNow();
  }

  snap() {
    const typed = this.field.value.trim();
    const gaps = this.board.stops.map((stop) => Math.abs(stop - this.value));
    this.shown = null;
    this.moveTo(gaps.indexOf(Math.min(...gaps)));
    write(this.dial.snapped, `The nearest stop to ${typed}`);
  }

  commitSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.commitNow(), COMMIT_DELAY_MS);
  }

  commitNow() {
    clearTimeout(this.timer);
    this.timer = null;
    if (!this.dial.commit || this.value === (this.unanswered.at(-1) ?? this.received)) return;
    this.unanswered.push(this.value);
    this.dial.commit(this.value, this.place);
  }
}
