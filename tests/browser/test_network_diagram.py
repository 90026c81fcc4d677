"""The diagram under a real mouse."""

from selenium.webdriver import ActionChains

PLACE = """(async () => {
  const { layoutOf, along } = await import(document.querySelector('script[src*="diagram-layout"]').src);
  const figure = document.querySelector('[data-lab]').lab.panels.all.get('main').content;
  const { places, links, buttons } = layoutOf(figure.spec.layers[0], figure.mapping());
  const [{ x, y }, box] = [%s, figure.host.getBoundingClientRect()];
  return [box.left + x, box.top + y];
})()"""

ON_A_PHONE = """(async () => {
  const { layoutOf } = await import(document.querySelector('script[src*="diagram-layout"]').src);
  const [diagram] = document.querySelector('[data-lab]').lab.panels.all.get('main').content.spec.layers;
  const { places, type } = layoutOf(diagram, { left: 0, right: 360, top: 0, bottom: 310 });
  return [places.map(({ column }) => column.title), type];
})()"""

COLOURED_PIXELS = """(() => {
  const canvas = document.querySelector('[data-panel=main] canvas');
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, at) => at % 4 === 0 && Math.abs(red - data[at + 2]) > 60).length;
})()"""


def point_at(page, part):
    actions = ActionChains(page.driver, duration=25)
    actions.w3c_actions.pointer_action.move_to_location(*map(round, page.js(PLACE % part)))
    actions.w3c_actions.key_action.pause()
    return actions


def test_the_playground_answers_the_pointer(page, view):
    page.open("/networks/playground?data=rings&layers=1&units=3")
    plain = page.js(COLOURED_PIXELS)
    point_at(page, "places[1].nodes[0]").perform()
    page.until(f"{COLOURED_PIXELS} > {plain + 20_000}", 10)  # the enlarged map

    point_at(page, "(([x, y]) => ({x, y}))(along(links.at(-2), 0.3, true))").perform()
    weight = view("/networks/playground", data="rings", layers=1, units=3).main.layers[0].edges[1].weights[0, 2]
    assert page.find("[data-panel=main] .tip").text.startswith(f"Weight {weight:.5g}".replace("-", "−"))

    point_at(page, "buttons[1]").click().perform()
    page.until("location.search.includes('units1=4')")
    point_at(page, "places[0].nodes[4]").click().perform()
    page.until("location.search.includes('use_product=true')")
    assert page.ready().readouts()["n_parameters"] == "21"


def test_a_narrow_panel_follows_the_stage_with_type_that_can_be_read(page):
    for stage, titles in ((1, ["Input", "Layer 1", "Layer 2 →"]), (8, ["← Layer 1", "Layer 2", "Output"])):
        page.open(f"/networks/backprop?layers=2&stage={stage}")
        shown, type_size = page.js(ON_A_PHONE)
        assert shown == titles and type_size > 10


def test_a_click_on_an_edge_follows_its_weight(page):
    page.open("/networks/backprop")
    point_at(page, "links[5].chip").click().perform()
    page.until("location.search.includes('edit=b1_2')")
    assert page.ready().find("[data-control=b1_2]").is_displayed()
