// Makes each framed mail as tall as its content. Without this script, the frame scrolls.
for (const frame of document.querySelectorAll(".nb-mail-frame")) {
  const fit = () => {
    const body = frame.contentDocument?.body;
    if (body?.children.length) frame.style.height = `${body.offsetHeight + 1}px`;
  };
  frame.addEventListener("load", fit);
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(frame);
}
