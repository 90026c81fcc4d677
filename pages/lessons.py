"""/lessons: the lectures and homework on this server, and what is wrong with any that cannot be read."""

from dash import dcc, get_relative_path, html

from components.site import hero, register_page
from services.lessons import Lesson, lesson_files, read_lesson


def lessons_page() -> html.Div:
    lessons = [read_lesson(path) for path in lesson_files().values()]
    sound = [lesson for lesson in lessons if not lesson.faults]
    faults = [html.Li(fault) for lesson in lessons for fault in lesson.faults[:10]]
    lead = "Step through a lecture with a clicker or the arrow keys, or work a sheet on data of your own."
    return html.Div(
        [
            hero("Lessons", lead),
            faults and html.Section([html.H2("Files to mend"), html.Ul(faults)], className="faults"),
            html.H2("Lectures"),
            html.Div([_card(lesson) for lesson in sound if not lesson.homework], className="cards wide"),
            html.H2("Homework"),
            html.Div([_card(lesson) for lesson in sound if lesson.homework], className="cards wide"),
        ],
        className="home",
    )


def _card(lesson: Lesson) -> dcc.Link:
    count = len(lesson.steps)
    text = [html.H3(lesson.title), html.P(f"{lesson.summary} {count}\N{NO-BREAK SPACE}step{'s' * (count > 1)}.")]
    return dcc.Link(text, href=get_relative_path(lesson.address), className="lab-card box")


register_page("/lessons", "Lessons", lessons_page, in_menu=True)
