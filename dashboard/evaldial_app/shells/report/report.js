// Follows dial.js and packed.js. Mounts each Dial, which has no server.

const plotly = unpackPlotly(document.getElementById("plotly").textContent);
const { dials, charts } = JSON.parse(await unpack(document.getElementById("data").textContent));
document.querySelectorAll(".dial").forEach((parent, place) => {
  const dial = new Dial(parent, plotly, null);
  dial.update(dials[place].board, dials[place].value);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => dial.draw());
});

const Plotly = await plotly;
document.querySelectorAll(".chart").forEach((parent, place) => {
  const chart = new Chart(parent);
  chart.update(charts[place]);
  new ResizeObserver(() => requestAnimationFrame(() => chart.draw(Plotly))).observe(parent);
});
