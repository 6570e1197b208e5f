// Unpacks what packed.py packs, for a dial that has no server.

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// A page that has a Plotly of its own keeps it.
async function unpackPlotly(packed) {
  const [text, theirs] = [await unpack(packed), window.Plotly];
  document.head.appendChild(Object.assign(document.createElement("script"), { text })).remove();
  const ours = window.Plotly;
  window.Plotly = theirs ?? ours;
  return ours;
}
