/* The buttons that copy the command and the Python. */

for (const button of document.querySelectorAll("[data-copy]")) {
  const words = button.textContent;
  button.onblur = () => (button.textContent = words);
  button.onclick = async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = button.dataset.copied;
  };
}
