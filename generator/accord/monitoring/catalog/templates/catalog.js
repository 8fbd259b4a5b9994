// Every page warns its reader when it is opened long after it was made.
const HOUR = 3600000;
const STALE_AFTER = 36 * HOUR;

function warnIfStale() {
  const age = Date.now() - Date.parse(document.getElementById("made").dateTime);
  const notice = document.getElementById("stale");
  const length = age < 48 * HOUR ? `${Math.floor(age / HOUR)} hours` : `${Math.floor(age / 24 / HOUR)} days`;
  notice.hidden = age < STALE_AFTER;
  notice.textContent = notice.hidden ? "" : `This page was made ${length} ago, so what it shows may no longer be true.`;
}

warnIfStale();
document.addEventListener("visibilitychange", warnIfStale);
setInterval(warnIfStale, HOUR);
