// One switch's circuits, with what the last change removes and adds.
function drawSwitchChoice(pod) {
  find("#switch").hidden = !pod?.switches.length;
  fill(find("#switch select"), pod?.switches.map(([name, , removed, added]) => {
    const changed = data.tables[removed].length + data.tables[added].length;
    const remark = name in pod.down ? " (down)" : changed ? ` (${changed} changed)` : "";
    return make("option", { value: name }, name + remark);
  }));
}

function drawSwitch(pod, selection) {
  if (!pod?.switches.length) return;
  const [name, ...numbers] = selection.switchName ? pod.switches.find(([its]) => its === selection.switchName) ?? [] : pod.switches[0];
  if (!name) {
    find("#switch select").value = "";
    fill(find("#switch .hint"), `${pod.name} has no switch ${selection.switchName}.`);
    return fill(find("#switch > div"));
  }
  const [table, removed, added] = numbers.map((number) => data.tables[number]);
  const isNew = new Set(added.map(String));
  const circuit = ([north, south, owner], sign, look) => {
    const slice = slices.get(owner);
    const attributes = {
      class: `tile ${look} ${owner === selection.name ? "picked" : ""}`,
      href: linkTo({ slice: owner, switch: name }),
      style: slice && `background: ${colourOf(slice)}`,
    };
    return make("a", attributes, make("span", { class: "name" }, `${sign}N${north} → S${south}`), make("span", {}, slice?.label ?? owner));
  };
  find("#switch select").value = name;
  fill(find("#switch .hint"),
    name in pod.down && [tag("down", "bad"), " ", pod.down[name] && `${pod.down[name]}. `],
    `${pod.name}/${name} has ${counted(table.length, "circuit")}, north port to south port. `,
    removed.length + added.length && `The last change removes ${removed.length} (−), then adds ${added.length} (+). Those come first.`);
  fill(find("#switch > div"), withArrowKeys(make("div", { id: "circuits" },
    removed.map((entry) => circuit(entry, "− ", "remove")),
    added.map((entry) => circuit(entry, "+ ", "add")),
    table.filter((entry) => !isNew.has(String(entry))).map((entry) => circuit(entry, "", "")))));
}
