// The service worker for web push. Its scope holds no page, so a site's own worker is left alone.
// It is a classic script, since an embedding site loads it with importScripts().
{
  const followed = new URL(new URLSearchParams(location.search).get("followed") ?? "push/followed", location);

  async function show({ title, body, tag, lang, dir, ...data }) {
    await registration.showNotification(title, { body, tag, lang, dir, data, renotify: Boolean(tag) });
    // It may have been read while it was on its way, and an open tab can find that out.
    new BroadcastChannel(registration.scope).postMessage("shown");
  }

  async function open(url) {
    const tabs = await clients.matchAll({ type: "window", includeUncontrolled: true });
    await (tabs.find((tab) => tab.url === url)?.focus() ?? clients.openWindow(url));
  }

  const report = (body) => body && fetch(followed, { method: "POST", mode: "no-cors", body });

  self.addEventListener("push", (event) => event.waitUntil(show(event.data.json())));

  self.addEventListener("notificationclick", (event) => {
    const { data } = event.notification;
    event.notification.close();
    event.waitUntil(Promise.allSettled([open(new URL(data.url, location).href), report(data.followed)]));
  });
}
