"""The seed shop in Vue, with hash routes and widgets of its own."""

PAGES = {
    "index.html": """<style>a, button, input { display: inline-block; margin: 4px; padding: 8px }
li { list-style: none }</style><div id="app"></div>"""
}
SCRIPT = """
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { createRouter, createWebHashHistory } from "vue-router";

const cross = `<svg width="16" height="16" aria-hidden="true"><path d="M2 2l12 12M14 2L2 14" stroke="black"/></svg>`;
const view = (path, title, template, more = {}) => ({ path, meta: { title }, component: {
  data: () => ({ fault: FAULT, open: false, wrong: false, password: "" }),
  template: `<h1>${title}</h1>${template}`, ...more } });

const router = createRouter({ history: createWebHashHistory(), routes: [
  view("/", "Seeds to borrow", `<button @click="$refs.hours.showModal()">Opening hours</button>
    <dialog ref="hours" aria-label="Opening hours"><p>We are open on Saturdays.</p>
      <button id="modal-close" :aria-label="fault ? null : 'Close'" @click="$refs.hours.close()">${cross}</button>
    </dialog>
    <button :aria-expanded="open" @click="open = !open">Sort</button>
    <ul v-if="open"><li><button @click="open = false">By name</button></li>
      <li><button id="menu-item" @click="open = false">${FAULT ? cross : "By season"}</button></li></ul>`),
  view("/contact", "Write to us", `<form novalidate @submit.prevent="wrong = true"><label>Email
    <input autocomplete="email" :aria-invalid="wrong" :aria-describedby="wrong ? 'error-message' : null"></label>
    <p v-if="wrong" id="error-message" role="alert" :style="{ color: fault ? '#f2a0a0' : '#b00020' }">Enter an email.
    </p><button>Send</button></form>`),
  view("/search", "Search", `<form @submit.prevent><label v-if="!fault" for="plain-field">Name of the plant</label>
    <input id="plain-field"><button>Find</button></form>`),
  view("/login", "Sign in", `<form @submit.prevent="enter"><label>Password
    <input type="password" v-model="password" autocomplete="current-password"></label><button>Log in</button></form>`,
    { methods: { enter() {
      if (this.password === "radish-9") { sessionStorage.setItem("token", "yes"); this.$router.push("/account"); }
    } } }),
  view("/account", "Your orders",
    `<button id="behind-login" :aria-label="fault ? null : 'Cancel the order'">${cross}</button>`),
] });
router.beforeEach((to) => to.path !== "/account" || Boolean(sessionStorage.getItem("token")) || "/login");
router.afterEach((to) => { document.title = `${to.meta.title} - Seed shop`; });
createApp({ template: `<header><nav><router-link v-for="path in ['', 'contact', 'search', 'account']" :to="'/' + path">
  {{ path || "home" }}</router-link></nav></header><main><router-view /></main>` }).use(router).mount("#app");
"""
BASE_PATH, LOGIN_PAGE = "/", "/#/login"
