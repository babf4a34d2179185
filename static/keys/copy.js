const secret = document.getElementById("nb-key-secret");
const button = document.getElementById("nb-key-copy");

secret.addEventListener("focus", () => secret.select());
secret.select();

// Browsers offer the clipboard only on https and localhost.
button.hidden = !navigator.clipboard;
button.addEventListener("click", async () => {
  secret.select();
  button.textContent = await navigator.clipboard.writeText(secret.value).then(
    () => button.dataset.copied,
    () => button.dataset.failed,
  );
});
