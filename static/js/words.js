// Every word that the script shows or reads out. The rest come from the server's templates.
export const language = "en";

export const words = {
  unreachable: "The server cannot be reached. Try again.",
  failed: "That did not work. Try again.",
  gone: "That is no longer there.",
  signedOut: "You are signed out. Sign in, then try again.",
  offline: "Offline. Reconnecting…",
  notifications: "Notifications",
  loading: "Loading…",
  notLoaded: "Your notices could not be loaded.",
  openCentre: "Open the notifications page",
  newNotice: (title) => `New notice: ${title}`,
  newNotices: (count, title) => `${count} new notices. Latest: ${title}`,
  announcement: (title) => `Announcement: ${title}`,
  justNow: "just now",
  soon: "in under a minute",
  saving: "Saving…",
  saved: "Saved",
  notSaved: (reason) => `Not saved. ${reason}`,
  useZone: (zone) => `Use ${zone}`,
};
