/* global user_pref */
// Has Firefox print what pages log, and open and close with no questions.
user_pref("browser.dom.window.dump.enabled", true);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.tabs.warnOnClose", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
