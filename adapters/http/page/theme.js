// Light or dark: as the system is, until the person chooses the other.

import { part } from "./dom.js";

const KEY = "glass-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

function apply() {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? systemTheme();
}

export function toggleTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  if (theme === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, theme);
  apply();
}

export function setUpTheme() {
  part("theme").onclick = toggleTheme;
  systemIsDark.onchange = apply;
  apply();
}
