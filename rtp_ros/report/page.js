const video = document.querySelector("video");
const steps = [...document.querySelectorAll("article[data-at]")];

document.addEventListener("click", ({ target }) => {
  const link = target.closest("nav a");
  const step = link ? document.querySelector(link.hash) : target.closest("article");
  const isReading = target.closest(".transcript") || (!link && String(getSelection()));
  if (steps.includes(step) && !isReading) {
    video.currentTime = Number(step.dataset.at);
    video.play().catch(() => {}); // a pause may overtake it
  }
});

steps.sort((one, other) => one.dataset.at - other.dataset.at);
video.addEventListener("timeupdate", () => {
  const now = steps.findLast((step) => step.dataset.at <= video.currentTime + 0.01);
  for (const step of steps) step.classList.toggle("playing", step === now);
});
