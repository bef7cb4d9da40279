"use strict";
// Lets a reader pick a player of the network, by search or by a click. Names are only ever text.

const MOST_MATCHES = 8;
const CLICK_REACH = 24;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
}

function explore(explorer) {
  const network = JSON.parse(explorer.dataset.network);
  const search = explorer.querySelector("input");
  const matches = explorer.querySelector(".matches");
  const details = explorer.querySelector(".details");
  const views = ["wide", "narrow"].map((size) => {
    const picture = explorer.querySelector(`.${size}`);
    const overlay = picture.appendChild(shape("svg", { class: "overlay" }));
    return { picture, overlay, places: network[size] };
  });

  function button(player) {
    const made = element("button", network.players[player].name);
    made.addEventListener("click", () => {
      pick(player);
      details.focus({ preventScroll: true });
    });
    return made;
  }

  function pick(player) {
    const { name, facts, links } = network.players[player];
    const items = links.map(([other, how]) => element("li", button(other), " ", how));
    details.replaceChildren(element("h3", name), element("p", facts.join(" ")), element("ul", ...items));
    for (const { overlay, places } of views) {
      const at = (node) => places[node].map((fraction) => `${100 * fraction}%`);
      const [x, y] = at(player);
      const lines = links.map(([other]) => shape("line", { x1: x, y1: y, x2: at(other)[0], y2: at(other)[1] }));
      overlay.replaceChildren(...lines, shape("circle", { cx: x, cy: y, r: 11 }));
    }
  }

  function clear() {
    details.replaceChildren(element("p", "Click a player, or search for one, to see its details."));
    for (const { overlay } of views) overlay.replaceChildren();
  }

  function found() {
    const wanted = folded(search.value);
    const place = (player) => folded(network.players[player].name).indexOf(wanted);
    const players = [...network.players.keys()].filter((player) => wanted && place(player) >= 0);
    return players.sort((first, second) => place(first) - place(second));
  }

  search.addEventListener("input", () => {
    const players = found();
    const rest = players.length - MOST_MATCHES;
    const remark = rest > 0 ? `and ${rest} more` : search.value && !players.length ? "No such player." : "";
    matches.replaceChildren(...players.slice(0, MOST_MATCHES).map(button), remark);
  });
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && found().length) pick(found()[0]);
  });
  explorer.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    clear();
    search.focus();
  });
  for (const { picture, places } of views) {
    picture.addEventListener("click", (event) => {
      const box = picture.getBoundingClientRect();
      const distances = places.map(([x, y]) =>
        Math.hypot(box.left + x * box.width - event.clientX, box.top + y * box.height - event.clientY),
      );
      const least = Math.min(...distances);
      if (least < CLICK_REACH) pick(distances.indexOf(least));
      else clear();
    });
  }
  clear();
}

document.querySelectorAll(".explorer").forEach(explore);
