/* Shows a job's progress, and then the page that was waiting for it. */

const waiting = document.querySelector("[data-progress]");

async function follow() {
  const bar = waiting.querySelector("progress");
  const doing = waiting.querySelector("h1");
  for (;;) {
    const answer = await fetch(waiting.dataset.progress).catch(() => null);
    if (!answer?.ok) return (doing.textContent = waiting.dataset.lost);
    const job = await answer.json();
    if (job.done) return location.reload();
    if (doing.textContent !== job.doing) doing.textContent = job.doing;
    if (job.share) bar.value = job.share;
    else bar.removeAttribute("value");
  }
}

addEventListener("pageshow", follow);
