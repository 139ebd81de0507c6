import {
  csv,
  field,
  form,
  line,
  link,
  page,
  radios,
  routed,
  select,
  submit,
  tick,
  warning,
} from "./page.js";

const MONTHS = "January February March April May June".split(" ");
const PLANS = { Harbour: 46, Meadow: 38, Summit: 41 };
const NEW_TAB = 'target="_blank"';
export const CODE = "KX-4972";

export const statementOf = (month, year) =>
  `month,year,balance\n${month},${year},${year + month.length}\n`;

/** Keeps each form that arrives under `name`, so that sending one twice shows. */
const keep =
  (name) =>
  ({ state, form: values }) => {
    (state[name] ??= []).push(values);
    return { redirect: "/done" };
  };

const signUp = (values = {}, ...more) =>
  page(
    "Sign up",
    form(
      "/join",
      field("Username", "username", { value: values.username }),
      field("Email", "email", { value: values.email }),
      submit("Sign up"),
    ),
    more,
  );

const logIn = (...more) =>
  page(
    "Log in",
    form(
      "/login",
      field("Username", "username"),
      field("Password", "password", { type: "password" }),
      submit("Log in"),
    ),
    more,
  );

/** A customer's account: forms of many kinds, pages in new tabs, and statements to download. */
export const account = routed({
  "GET /done": () => page("Thank you", line("That has been saved.")),

  "GET /contact": () =>
    page(
      "Contact us",
      form(
        "/contact",
        field("Email", "email"),
        select("Topic", "topic", ["General", "Billing", "Delivery", "Returns"]),
        field("Message", "message"),
        submit("Send"),
      ),
    ),
  "POST /contact": keep("messages"),

  "GET /notices": () =>
    page(
      "Notifications",
      form(
        "/notices",
        tick("Newsletter", "newsletter", true),
        tick("Security alerts", "security"),
        tick("Order updates", "orders", true),
        radios("often", ["Daily", "Weekly", "Monthly"], "Daily"),
        submit("Save"),
      ),
    ),
  "POST /notices": ({ state, form: values }) => ((state.notices = values), { redirect: "/done" }),

  "GET /book": () =>
    page(
      "Book a table",
      form(
        "/book",
        field("Guests", "guests", { type: "number", value: 2 }),
        field("Date", "date", { type: "date" }),
        submit("Book"),
      ),
    ),
  "POST /book": keep("bookings"),

  "GET /join": () => signUp(),
  "POST /join": (request) =>
    request.form.username === "otter"
      ? signUp(request.form, warning("That username is taken. otter_58 is free."))
      : keep("members")(request),

  "GET /parcel": () =>
    page(
      "Send a parcel: 1 of 2",
      form("/parcel/speed", field("Postcode", "postcode"), submit("Next")),
    ),
  "POST /parcel/speed": ({ form: { postcode } }) =>
    page(
      "Send a parcel: 2 of 2",
      form(
        "/parcel",
        field("Postcode", "postcode", { value: postcode }),
        radios("speed", ["1 day, $19", "3 days, $9", "7 days, $4"]),
        submit("Confirm"),
      ),
    ),
  "POST /parcel": keep("parcels"),

  "GET /profile": ({ state }) =>
    state.isLoggedIn
      ? page(
          "Profile",
          form("/profile", field("Display name", "name", { value: state.name }), submit("Save")),
        )
      : logIn(),
  "POST /login": ({ state, form: { username, password } }) => {
    if (username !== "heron" || password !== "tide-pool-7")
      return logIn(warning("Wrong username or password."));
    state.isLoggedIn = true;
    return { redirect: "/profile" };
  },
  "POST /profile": ({ state, form: { name } }) => {
    if (!state.isLoggedIn) return logIn();
    state.name = name;
    return { redirect: "/done" };
  },

  "GET /terms": () =>
    page(
      "Terms",
      Array.from({ length: 40 }, (_, at) =>
        line(`Clause ${at + 1}. Both sides keep to clause ${at + 2}.`),
      ),
      form(
        "/terms",
        tick("I accept", "accepts"),
        tick("Send me offers", "offers", true),
        submit("Continue"),
      ),
    ),
  "POST /terms": keep("consents"),

  "GET /verify": () =>
    page(
      "Verify your address",
      line(link("Open your inbox", "/inbox", NEW_TAB)),
      form("/verify", field("Code", "code"), submit("Verify")),
    ),
  "GET /inbox": () =>
    page("Inbox", line(`Today: your code is ${CODE}.`), line("Last week: your code is KX-1130.")),
  "POST /verify": keep("codes"),

  "GET /plans": () =>
    page(
      "Plans",
      line(
        ...Object.keys(PLANS).map((name) => link(`About ${name}`, `/plan?name=${name}`, NEW_TAB)),
      ),
      form("/plans", radios("plan", Object.keys(PLANS)), submit("Subscribe")),
    ),
  "GET /plan": ({ query: { name } }) => PLANS[name] && page(name, line(`$${PLANS[name]} a month.`)),
  "POST /plans": keep("subscriptions"),

  "GET /statements": () =>
    page(
      "Statements",
      [2025, 2024].flatMap((year) =>
        MONTHS.map((month) =>
          line(`${month} ${year}`, link("Download", `/statement?month=${month}&year=${year}`)),
        ),
      ),
    ),
  "GET /statement": ({ query: { month, year } }) =>
    MONTHS.includes(month) && csv(`${month}-${Number(year)}.csv`, statementOf(month, Number(year))),
});
