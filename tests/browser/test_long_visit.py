"""One browser tab through a whole course."""

from services.lab import all_labs

# A 2-D figure has painted more than its background; a scene has a live WebGL context.
BLANK_FIGURES = """[...document.querySelector('[data-lab]').lab.panels.all].filter(([, { kind, content }]) => {
  if (kind !== 'figure') return false;
  const scene = content.graph._fullLayout?.scene;
  if (scene) return scene._scene.glplot.gl.isContextLost() || !scene._scene.glplot.objects.length;
  const { width, height } = content.canvas;
  const pixels = new Uint32Array(content.context.getImageData(0, 0, width, height).data.buffer);
  return !content.graph._fullData?.some(trace => trace._length > 1) && pixels.every(pixel => pixel === pixels[0]);
}).map(([name]) => name)"""


def press(page, selector):
    """Without taking hold of the element, whose whole page the driver would then keep alive."""
    found = f'document.querySelector("{selector}")'
    page.until(f"Boolean({found})")
    page.js(f"{found}.click()")


def held(page):
    for _ in range(2):
        page.driver.execute_cdp_cmd("HeapProfiler.collectGarbage", {})
    heap = page.driver.execute_cdp_cmd("Runtime.getHeapUsage", {})
    return heap["usedSize"] + heap["backingStorageSize"], page.driver.execute_cdp_cmd("Memory.getDOMCounters", {})[
        "nodes"
    ]


def test_three_rounds_of_every_lab_leave_no_blank_figure_and_no_growth(page):
    page.open("/svm/surface")
    after_each_round = []
    for _ in range(3):
        for lab in all_labs():
            press(page, ".brand")
            press(page, f"a.lab-card[href='{lab.path}']")
            page.until(f"document.querySelector('[data-lab]')?.dataset.lab === '{lab.path}'")
            assert page.ready().js(BLANK_FIGURES) == [], lab.path
            if not page.js("document.querySelector('.views').hidden"):
                press(page, ".views [aria-pressed=false]")
                assert page.ready().js(BLANK_FIGURES) == [], lab.path
        after_each_round.append(held(page))
    _, (heap, nodes), (last_heap, last_nodes) = after_each_round
    assert last_heap < heap + 5e6 and last_nodes < nodes + 500, after_each_round
