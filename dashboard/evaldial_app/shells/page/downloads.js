// Follows load_plotly.js. Saves a file that comes in pieces. Each is a line of JSON and then bytes, and may come more
// than once. With a `drawing`, the bytes are a figure, and what is saved is its image.

async function drawn(figure, { plotly, ...settings }) {
  const { data, layout } = JSON.parse(await figure.text());
  const Plotly = await loadPlotly(plotly);
  const size = { width: layout.width, height: layout.height };
  const image = await Plotly.toImage({ data, layout }, { ...settings, ...size, imageDataOnly: true });
  return settings.format === "svg" ? image : Uint8Array.from(atob(image), (letter) => letter.charCodeAt(0));
}

async function save(parts, { name, type, drawing }) {
  const content = drawing ? [await drawn(new Blob(parts), drawing)] : parts;
  const href = URL.createObjectURL(new Blob(content, { type: type ?? "" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export default function mount({ data, setTriggerValue }) {
  const bytes = new Uint8Array(data);
  const end = bytes.indexOf(10);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  const file = ((window.evaldialDownloads ??= {})[header.id] ??= { parts: [] });
  if (file.parts) {
    file.parts[header.place] = bytes.subarray(end + 1);
    if (file.parts.filter(Boolean).length < header.pieces) return;
    save(file.parts, header);
    file.parts = null;
  }
  setTriggerValue("saved", true);
}
