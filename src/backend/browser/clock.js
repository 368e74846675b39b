// Puts a page's wall clock ahead by `lead` milliseconds. Timers and `performance.now` stay real.
// It runs again for each new time.
/* global lead */

const LEAD = Symbol.for("glass.clock");
const isInstalled = LEAD in Date;
Date[LEAD] = lead;
if (!isInstalled) {
  const RealDate = Date;
  const realNow = RealDate.now;
  const now = () => realNow() + RealDate[LEAD];
  RealDate.now = now;
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (target, values, kind) => Reflect.construct(target, values.length ? values : [now()], kind),
  });

  const formats = Intl.DateTimeFormat.prototype;
  const { formatToParts } = formats;
  const formatOf = Object.getOwnPropertyDescriptor(formats, "format").get;
  formats.formatToParts = function (time = now()) {
    return formatToParts.call(this, time);
  };
  Object.defineProperty(formats, "format", {
    get() {
      const format = formatOf.call(this);
      return (time = now()) => format(time);
    },
  });

  const { Temporal } = globalThis;
  if (Temporal) {
    const instant = () => Temporal.Instant.fromEpochMilliseconds(now());
    const zoned = (zone = Temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
    Object.assign(Temporal.Now, {
      instant,
      zonedDateTimeISO: zoned,
      plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
      plainDateISO: (zone) => zoned(zone).toPlainDate(),
      plainTimeISO: (zone) => zoned(zone).toPlainTime(),
    });
  }
}
