"""A seed shop in React and MUI, with history routes. `FAULT` is true in the build with the regressions."""

PAGES = {"index.html": '<div id="root"></div>'}
SCRIPT = """
import React, { useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link as To, Navigate, Route, Routes, useNavigate } from "react-router-dom";
import * as M from "@mui/material";

const Cross = () => <M.SvgIcon><path d="M5 5l14 14M19 5L5 19" stroke="currentColor" /></M.SvgIcon>;
const Page = ({ title, children }) => {
  document.title = `${title} - Seed shop`;
  return <main><M.Typography variant="h4" component="h1">{title}</M.Typography>{children}</main>;
};

function Home() {
  const [open, setOpen] = useState(false), [anchor, setAnchor] = useState(null);
  return <Page title="Seeds to borrow">
    <M.Button onClick={() => setOpen(true)}>Opening hours</M.Button>
    <M.Dialog open={open} onClose={() => setOpen(false)} aria-labelledby="hours">
      <M.DialogTitle id="hours">Opening hours</M.DialogTitle>
      <M.DialogContent>We are open on Saturdays.</M.DialogContent>
      <M.IconButton id="modal-close" aria-label={FAULT ? undefined : "Close"} onClick={() => setOpen(false)}>
        <Cross /></M.IconButton>
    </M.Dialog>
    <M.Button aria-haspopup="true" aria-expanded={anchor ? "true" : undefined}
      onClick={(event) => setAnchor(event.currentTarget)}>Sort</M.Button>
    <M.Menu anchorEl={anchor} open={Boolean(anchor)} onClose={() => setAnchor(null)}>
      <M.MenuItem onClick={() => setAnchor(null)}>By name</M.MenuItem>
      <M.MenuItem id="menu-item" onClick={() => setAnchor(null)}>{FAULT ? <Cross /> : "By season"}</M.MenuItem>
    </M.Menu>
  </Page>;
}

function Contact() {
  const [wrong, setWrong] = useState(false);
  const send = (event) => { event.preventDefault(); setWrong(true); document.getElementById("email").focus(); };
  return <Page title="Write to us"><form noValidate onSubmit={send}>
    <M.TextField id="email" label="Email" autoComplete="email" error={wrong} />
    {wrong && <p id="error-message" role="alert" style={{ color: FAULT ? "#f2a0a0" : "#b00020" }}>Enter an email.</p>}
    {wrong && void document.getElementById("email").setAttribute("aria-describedby", "error-message")}
    <M.Button type="submit">Send</M.Button>
  </form></Page>;
}

const Search = () => <Page title="Search"><form onSubmit={(event) => event.preventDefault()}>
  <M.TextField id="plain-field" label={FAULT ? undefined : "Name of the plant"} />
  <M.Button type="submit">Find</M.Button></form></Page>;

function Login() {
  const go = useNavigate();
  const enter = (event) => {
    event.preventDefault();
    if (event.target.password.value === "radish-9") { localStorage.setItem("token", "yes"); go("/account"); }
  };
  return <Page title="Sign in"><form onSubmit={enter}>
    <M.TextField name="password" type="password" label="Password" autoComplete="current-password" />
    <M.Button type="submit">Log in</M.Button></form></Page>;
}

const Account = () => localStorage.getItem("token")
  ? <Page title="Your orders"><M.IconButton id="behind-login" aria-label={FAULT ? undefined : "Cancel the order"}>
      <Cross /></M.IconButton></Page>
  : <Navigate to="/login" replace />;

function Widgets() {
  const [shown, show] = useState(""), [tab, setTab] = useState(0), [anchor, setAnchor] = useState(null);
  const [size, setSize] = useState(1), [wrong, setWrong] = useState(false), hide = () => show("");
  return <Page title="Widgets">
    {["Soil", "Water"].map((name) => <M.Accordion key={name} slotProps={{ heading: { component: "h2" } }}>
      <M.AccordionSummary id={name} aria-controls={`${name}-part`}>{name}</M.AccordionSummary>
      <M.AccordionDetails>All about it.</M.AccordionDetails></M.Accordion>)}
    <M.Tabs value={tab} onChange={(_, next) => setTab(next)} aria-label="Seasons">
      {["Spring", "Summer"].map((name, n) => <M.Tab key={n} label={name} id={`tab${n}`} aria-controls={`part${n}`} />)}
    </M.Tabs>
    {[0, 1].map((n) => <div key={n} role="tabpanel" hidden={tab !== n} id={`part${n}`} aria-labelledby={`tab${n}`}>
      Sow in season {n + 1}.</div>)}
    <M.Button onClick={() => show("drawer")}>Filters</M.Button>
    <M.Drawer open={shown === "drawer"} onClose={hide}><M.List><M.ListItem>
      <M.ListItemButton onClick={hide}>Beans</M.ListItemButton></M.ListItem></M.List></M.Drawer>
    <M.Button onClick={() => show("alert")}>Leave the club</M.Button>
    <M.Dialog open={shown === "alert"} onClose={hide} aria-labelledby="leave">
      <M.DialogTitle id="leave">Leave the club?</M.DialogTitle>
      <M.DialogActions><M.Button onClick={hide}>Cancel</M.Button></M.DialogActions></M.Dialog>
    <M.Button onClick={() => show("bar")}>Remind me</M.Button>
    <M.Snackbar open={shown === "bar"} autoHideDuration={6000} onClose={hide} message="The reminder is set." />
    <M.Button onClick={(event) => setAnchor(event.currentTarget)}>About prices</M.Button>
    <M.Popover open={Boolean(anchor)} anchorEl={anchor} onClose={() => setAnchor(null)}>
      <M.Typography sx={{ p: 2 }}>Seeds are free.</M.Typography></M.Popover>
    <M.FormControl sx={{ m: 2, width: 160 }}><M.InputLabel id="size">Packet</M.InputLabel>
      <M.Select labelId="size" label="Packet" value={size} onChange={(event) => setSize(event.target.value)}>
        <M.MenuItem value={1}>Small</M.MenuItem><M.MenuItem value={2}>Large</M.MenuItem></M.Select></M.FormControl>
    <M.Autocomplete options={["Bean", "Pea"]} renderInput={(given) => <M.TextField {...given} label="Plant" />} />
    <form noValidate onSubmit={(event) => { event.preventDefault(); setWrong(true); event.target.plot.focus(); }}>
      <M.TextField name="plot" label="Plot" margin="normal" error={wrong} helperText={wrong && "Enter your plot."} />
      <M.Button type="submit">Book</M.Button></form>
  </Page>;
}

createRoot(document.getElementById("root")).render(<BrowserRouter basename="/shop">
  <M.CssBaseline />
  <header><nav>{["", "contact", "search", "account", "widgets"].map((path) =>
    <M.Button key={path} component={To} to={`/${path}`}>{path || "home"}</M.Button>)}</nav></header>
  <Routes>
    <Route path="/" element={<Home />} /><Route path="/contact" element={<Contact />} />
    <Route path="/search" element={<Search />} /><Route path="/login" element={<Login />} />
    <Route path="/account" element={<Account />} /><Route path="/widgets" element={<Widgets />} />
  </Routes>
</BrowserRouter>);
"""
BASE_PATH, LOGIN_PAGE = "/shop/", "/shop/login"
