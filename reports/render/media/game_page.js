"use strict";

const CARD_MILLISECONDS = 700;
const GUESS_MILLISECONDS = 1800;
// U+FE0E asks for the plain sign, where a phone would draw an emoji.
const SUITS = {
  C: { sign: "♣\uFE0E", name: "clubs", isRed: false },
  D: { sign: "♦\uFE0E", name: "diamonds", isRed: true },
  H: { sign: "♥\uFE0E", name: "hearts", isRed: true },
  S: { sign: "♠\uFE0E", name: "spades", isRed: false },
};

const byId = (id) => document.getElementById(id);
const game = JSON.parse(byId("game").textContent);
const guesses = game.guesses.map(([seat, first, second, kind, recallChanges]) => (
  { seat, first, second, recallChanges, ...game.kinds[kind] }
));
const faces = game.faces.map(readFace);
// The deal, each card, and the ending. Two cards whose order is not known take one step.
const steps = [
  { number: 0 },
  ...guesses.flatMap((guess, number) => (
    (guess.isOrdered ? [false, true] : [true]).map((isWhole) => ({ number, isWhole }))
  )),
  { number: guesses.length },
];
const lastStep = steps.length - 1;
const slider = byId("slider");
let timer = null;

// Past 26 pairs a face is a number and a letter, with no suit.
function readFace(text) {
  const rank = text.slice(0, -1).replace("T", "10");
  const letter = text.slice(-1);
  return { rank, ...(SUITS[letter] ?? { sign: letter, name: letter, isRed: false }) };
}

function append(parent, tag, className = "", text = "") {
  const element = document.createElement(tag);
  element.className = className;
  element.textContent = text;
  return parent.appendChild(element);
}

function addPlayer(player, seat) {
  const item = append(byId("players"), "li");
  item.dataset.seat = seat;
  append(item, "span", "name", player.name);
  const label = append(item, "span", "label");
  for (const part of player.label.match(/[^:,]*[:,]?/g)) {
    label.append(part, document.createElement("wbr"));
  }
  append(item, "span", "score");
  return item;
}

function addCard(face) {
  const card = append(byId("cards"), "div", face.isRed ? "card red" : "card");
  card.setAttribute("role", "img");
  append(card, "span", "rank", face.rank);
  append(card, "span", "suit", face.sign);
  return card;
}

function addRecallChoice(name) {
  const label = append(byId("recall"), "label");
  const choice = append(label, "input");
  choice.type = "radio";
  choice.name = "recall";
  label.append(name);
  return choice;
}

const players = game.players.map(addPlayer);
const cards = faces.map(addCard);
// What an agent remembers is not known.
const watchable = game.players.filter((player) => !player.isAgent);
const recallChoices = ["Nobody", ...watchable.map((player) => player.name)].map(addRecallChoice);

const chosenRecall = () => recallChoices.findIndex((choice) => choice.checked);

// The table as a step's guess began, with the memory of the chosen player.
function tableAt(step) {
  const watchedSeat = game.players.indexOf(watchable[chosenRecall() - 1]);
  const table = { scores: players.map(() => 0), takenBy: new Map(), remembered: new Set() };
  for (const guess of guesses.slice(0, steps[step].number)) {
    if (guess.matched) {
      table.scores[guess.seat] += 1;
      table.takenBy.set(guess.first, guess.seat).set(guess.second, guess.seat);
    }
    for (const position of guess.recallChanges[watchedSeat] ?? []) {
      if (!table.remembered.delete(position)) table.remembered.add(position);
    }
  }
  return table;
}

// What happens in a step: who moves, the cards that are face up, and the words for it.
function sceneAt(step) {
  if (step === 0) {
    return { seat: 0, faceUp: [], deed: "The cards are dealt.", remark: "Press Play or Step." };
  }
  if (step === lastStep) {
    const faceUp = game.faceUp === null ? [] : [game.faceUp];
    if (game.isFaulty) return { faceUp, deed: "A fault ends the game here.", remark: game.ending };
    return { faceUp, showsWinnings: true, deed: game.ending, remark: "" };
  }
  const { number, isWhole } = steps[step];
  const guess = guesses[number];
  const faceUp = isWhole ? [guess.first, guess.second] : [guess.first];
  const turned = faceUp.map((position) => faces[position].rank + faces[position].sign);
  const cardsInWords = turned.join(guess.isOrdered ? ", then " : " and ");
  return {
    seat: guess.seat,
    faceUp,
    isUnordered: !guess.isOrdered,
    isMatch: isWhole && guess.matched,
    deed: `Guess ${number + 1}: ${game.players[guess.seat].name} turns ${cardsInWords}`,
    remark: isWhole ? guess.remark : "",
  };
}

function stateOf(position, table, scene) {
  if (scene.faceUp.includes(position)) return "up";
  if (table.takenBy.has(position)) return scene.showsWinnings ? "won" : "taken";
  return table.remembered.has(position) ? "remembered" : "down";
}

function drawCard(position, table, scene) {
  const card = cards[position];
  const state = stateOf(position, table, scene);
  const face = faces[position];
  card.dataset.state = state;
  const description = state === "down" ? "face down" : `${face.rank} ${face.name}, ${state}`;
  card.setAttribute("aria-label", description);
  delete card.dataset.mark;
  if (state === "up" && !scene.isUnordered) {
    card.dataset.mark = position === scene.faceUp[0] ? "1st" : "2nd";
  } else if (state === "won") {
    card.dataset.seat = table.takenBy.get(position);
    card.dataset.mark = `P${table.takenBy.get(position) + 1}`;
  }
}

function draw() {
  const table = tableAt(slider.valueAsNumber);
  const scene = sceneAt(slider.valueAsNumber);
  if (scene.isMatch) table.scores[scene.seat] += 1;
  cards.forEach((_, position) => drawCard(position, table, scene));
  players.forEach((player, seat) => {
    player.setAttribute("aria-current", seat === scene.seat);
    player.querySelector(".score").textContent = table.scores[seat];
  });
  byId("deed").textContent = scene.deed;
  byId("remark").textContent = scene.remark;
  slider.setAttribute("aria-valuetext", scene.deed);
}

function pause() {
  clearTimeout(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function goTo(step) {
  pause();
  slider.value = step;
  draw();
}

const stepBy = (steps) => goTo(slider.valueAsNumber + steps);

function play() {
  stepBy(1);
  if (slider.valueAsNumber === lastStep) return;
  const { isWhole } = steps[slider.valueAsNumber];
  timer = setTimeout(play, isWhole ? GUESS_MILLISECONDS : CARD_MILLISECONDS);
  byId("play").textContent = "Pause";
}

function playOrPause() {
  if (timer !== null) return pause();
  if (slider.valueAsNumber === lastStep) goTo(0);
  play();
}

function showNextRecall() {
  recallChoices[(chosenRecall() + 1) % recallChoices.length].checked = true;
  draw();
}

const KEYS = {
  arrowleft: () => stepBy(-1),
  arrowright: () => stepBy(1),
  home: () => goTo(0),
  end: () => goTo(lastStep),
  " ": playOrPause,
  m: showNextRecall,
};

function onKey(event) {
  const action = KEYS[event.key.toLowerCase()];
  const pressesAButton = event.key === " " && event.target.tagName === "BUTTON";
  if (!action || pressesAButton || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
}

byId("cards").style.setProperty("--columns", game.columns);
byId("cards").style.setProperty("--rows", Math.ceil(cards.length / game.columns));
byId("back").addEventListener("click", () => stepBy(-1));
byId("step").addEventListener("click", () => stepBy(1));
byId("play").addEventListener("click", playOrPause);
byId("recall").addEventListener("change", draw);
slider.addEventListener("input", () => stepBy(0));
document.addEventListener("keydown", onKey);
byId("recall").hidden = watchable.length === 0;
slider.max = lastStep;
recallChoices[0].checked = true;
draw();
