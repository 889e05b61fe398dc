// Runs before a page's own scripts. Animations cost most of a recording's CPU, and add no text.

const FRAME_MS = 120;
window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), FRAME_MS);
window.cancelAnimationFrame = (frame) => clearTimeout(frame);

setInterval(() => {
  for (const animation of document.getAnimations()) {
    if (animation.effect.getComputedTiming().endTime === Infinity) animation.pause();
    else if (animation.playbackRate) animation.finish();
  }
}, 250);
