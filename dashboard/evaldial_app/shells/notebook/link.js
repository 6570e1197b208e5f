// A widget that is never displayed. It passes messages between Python and the dials of cell.js.

export default {
  initialize({ model }) {
    const name = model.get("name");
    const tell = (detail) => window.dispatchEvent(new CustomEvent(`evaldial from ${name}`, { detail }));
    const send = ({ detail }) => model.send(detail);
    const close = () => {
      window.removeEventListener(`evaldial to ${name}`, send);
      tell({ kind: "closed" });
    };
    window.addEventListener(`evaldial to ${name}`, send);
    model.on("msg:custom", tell);
    model.on("comm_live_update", close); // As when the kernel restarts.
    tell({ kind: "opened" });
    return close;
  },
};
