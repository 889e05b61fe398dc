"""Buttons and form controls: what they say stays, and what only works the page goes."""

import re
from itertools import islice

from turbohtml import Document, Element, Node, Text

from app.content.html.shapes import drawn_sign
from app.content.html.text import HEADINGS, hiding_attributes, names, one_line

_COMMAND = re.compile(
    r"[\W\d_]*(?:x|ok(?:ay)?|go|top|menu|more|less|yes|no|no,? thanks|got it|search|loading"
    r"|(?:copy|copied|close|dismiss|cancel|submit|reset|clear|toggle|expand|collapse|share|print|prev(?:ious)?"
    r"|next|back|scroll|skip|play|pause|(?:un)?mute|zoom|sort|filter|apply|save|send|edit|delete|remove|run|retry"
    r"|refresh|reply|report|(?:un)?follow|like|(?:up|down)vote|tweet|subscribe"
    r"|accept|reject|decline|deny|allow|agree|confirm|manage|continue|open|show|hide|view|see|read|load|add|post"
    r"|(?:sign|log) ?(?:in|up|out)|register|try it out|discard|learn)"
    r"(?: (?:to|on|as|in|by|via|out|up|down|the|this|a|my|your|all|now|more|less|full|main|top|next|previous"
    r"|code|link|url|text|page|post|article|content|clipboard|markdown|menu|navigation|sidebar|search|theme|dark"
    r"|light|mode|modal|dialog|window|panel|media|slide|image|video|comments?|replies|answer|results|filters?"
    r"|options|changes|choices|cookies|preferences|settings|consent|cart|bag|basket|wishlist|facebook|twitter|x"
    r"|linkedin|reddit|email|\d+))*"
    r"|(?:一键|点击|立即|查看|加载|显示|返回|回到)?(?:复制|複製|已复制|关闭|關閉|取消|确定|确认|提交|重置|清空|搜索|搜尋|查询|展开|展開|收起"
    r"|折叠|分享|打印|播放|暂停|保存|发送|发表|编辑|删除|运行|刷新|回复|举报|关注|点赞|收藏|订阅|登录|登入|注册|同意|接受|拒绝|菜单|更多|顶部"
    r"|[上下]一[页頁张个步]|加入购物车|知道了)(?:代码|代碼|链接|成功|全部|全文|评论)?"
    r"|コピー|閉じる|복사|닫기|kopieren|schließen|copier|fermer|copiar|cerrar|fechar|копировать|закрыть)?[\W\d_]*",
    re.I,
)
_OPENS_A_MENU = "[aria-haspopup=true], [aria-haspopup=menu], [data-toggle=dropdown], [data-bs-toggle=dropdown]"
_COUNTER = re.compile(r"dots?\b|pag(?:e|in)|slide|carousel|indicator|bullet|vote|like|share|react|cart")
_LONGEST_COMMAND = 50
_LONGEST_LABEL = 300
_TITLE = f"{HEADINGS}, dt, th, summary, [role=tab], [role=columnheader]"
_LINE = f"{HEADINGS}, p, th, td, dt, a, label, summary"
_CELL = "td, [role=cell], [role=gridcell]"
_SWITCH = "input[type=checkbox], input[type=radio], [role=switch], [role=checkbox]"
_TASK = "li [type=checkbox][disabled], .task-list-item [type=checkbox]"
_GAUGE = "[role=slider], [role=meter], [role=progressbar]"
# Vue sets the property `checked`, which is not in the markup; its components name the state in a class.
_SWITCHED_ON = re.compile(r"(?<![a-z])(?<!not-)(?<!un-)checked\b")
_TICK = re.compile(r"(?<![a-z])(?:check|checkmark|tick|yes|done)(?![a-z])")
_CROSS = re.compile(r"(?<![a-z])(?:times|xmark|cross|close)(?![a-z])|(?:bi|icon|lucide|octicon)-x\b")
_ICON_NAME = re.compile(r"check(?:mark)?|tick|times|cross|close|[a-z]+(?:[-_][a-z]+)+|.*icon")
# These lead to other pages or rearrange this one.
_NAVIGATING_LIST = re.compile(
    r"sort|order-?by|lang|locale|currenc|countr|theme|archive|categor|\bcat\b|jump|nav|menu|search|filter|pag(?:e|in)"
    r"|length|limit|version|forum|quantity|qty"
)
_NAVIGATING_OPTION = re.compile(
    r"english$|sort by|jump to|go to|relevance|best (?:match|selling)|newest|友情链接", re.I
)
_MAX_OPTIONS = 40
# An editor takes keys through a text area of its own, which repeats some of the code that it draws.
_EDITOR = ".monaco-editor, .CodeMirror, .ace_editor, .crayon-syntax, .urvanov-syntax-highlighter-syntax"


def is_command(label: str) -> bool:
    """Whether a label only names something to do with the page, as "Copy" and "Close" do."""
    label = one_line(label)
    return len(label) <= _LONGEST_COMMAND and any(map(_COMMAND.fullmatch, (label, label.replace(" ", ""))))


def write_cell_values(document: Document) -> None:
    """Write the ticks, crosses and switches of tables as text. They are drawn by parts that count as hidden."""
    for table in document.select("table, [role=table], [role$=grid]"):
        if table.parent and table.parent.closest("table, [role=table], [role$=grid]"):
            continue
        _write_switches(table)
        _write_icons(table)


def _write_icons(table: Element) -> None:
    texts: dict[Element, str] = {}
    named: dict[Element, str] = {}
    drawn: dict[Element, str] = {}
    for icon in table.select(f":is({_CELL}) :is(svg, i, span:empty, img:not([alt]), img[alt=''])"):
        if (cell := icon.closest(_CELL)) is None or icon.closest(f"a, button, label, {_GAUGE}") or icon.parent in named:
            continue
        if cell not in texts:
            texts[cell] = cell.text.strip()
        if texts[cell] not in ("", icon.text.strip()):
            continue
        if label := _icon_label(icon):
            named[icon] = label
        elif icon.tag == "svg" and (sign := drawn_sign(icon)):
            drawn[icon] = sign
    # Scissors and a button that deletes the row look like a cross too, but they have no tick to answer.
    for icon, label in (named | drawn if "✓" in (named | drawn).values() else named).items():
        _write_beside(icon, label)
        icon.extract()


def _write_switches(table: Element) -> None:
    switches: dict[Element, Element] = {}
    for switch in table.select(_SWITCH):
        if (cell := switch.closest(_CELL)) and not switch.closest("li"):
            switches.setdefault(cell, switch)
    # Boxes down the first column select rows, unless they are ticked or locked.
    leading = {cell: switch for cell, switch in switches.items() if _is_first_in_row(cell)}
    selects_rows = not any(_is_on(switch) or switch.matches("[disabled], [role=switch]") for switch in leading.values())
    for cell, switch in switches.items():
        if selects_rows and cell in leading:
            continue
        if not cell.text.strip() or switch.matches("[role=switch]") or len(cell.select(_SWITCH)) == 1:
            _write_state(switch, "✓ " if _is_on(switch) else "✗ ")


def _write_state(switch: Element, mark: str) -> None:
    if switch.tag == "input":
        switch.insert_before(Text(mark))  # A styled box is a hidden input beside a drawing of one.
    else:
        _write_beside(switch, mark)


def _is_first_in_row(cell: Element) -> bool:
    return cell.matches(":first-child") and cell.attr("aria-colindex") in (None, "1")


def _is_on(switch: Element) -> bool:
    if state := switch.attr("aria-checked"):
        return state == "true"
    around = names(switch.parent) if isinstance(switch.parent, Element) else ""
    return switch.matches("[checked]") or bool(_SWITCHED_ON.search(around))


def _write_beside(element: Element, text: str) -> None:
    """The text is hidden if the element is."""
    element.insert_before(Element("abbr", hiding_attributes(element), [Text(text)]))


def _icon_label(icon: Element) -> str:
    title, symbol = icon.select_one("title"), icon.select_one("use")
    word = icon.text.strip() if icon.tag == "i" else ""
    if word and "material" not in names(icon):
        return ""
    label = icon.attr("aria-label") or icon.attr("title") or (title.text if title else "")
    if label and not _ICON_NAME.fullmatch(label.lower()):
        return "" if is_command(label) and label.lower() not in ("yes", "no") else label
    file = (symbol.attr("href") or symbol.attr("xlink:href") if symbol else icon.attr("src")) or ""
    name = f"{names(icon)} {icon.attr('data-icon')} {label} {word} {file.rpartition('/')[2][:60]}".lower()
    return "✓" if _TICK.search(name) else "✗" if _CROSS.search(name) else ""


def write_choices(document: Document) -> None:
    """Write which of a form's options are chosen, and the value of each rating or gauge that is only drawn."""
    labels = {label.attr("for"): label for label in document.select("label[for]")}
    for switch in document.select(f":is(form, label, [role=radiogroup]) :is({_SWITCH})"):
        if switch.closest(f"{_CELL}, .task-list-item") or switch.matches(_TASK):
            continue
        label = switch.closest("label") or labels.get(switch.attr("id")) or switch
        mark = "✓ " if _is_on(switch) else "✗ " if switch.matches("[role=switch]") else ""
        if mark and (words := _first_words(label)):
            words.insert_before(Text(mark))
        elif switch.matches("[role=switch]"):
            _write_state(switch, mark)
    for gauge in document.select("[aria-valuenow]:not(input, [aria-valuenow='0'])"):
        shows_a_value = gauge.matches("[role=meter], [aria-disabled=true], [aria-readonly=true]") or gauge.closest(
            _CELL
        )
        if shows_a_value and gauge.matches(_GAUGE) and not gauge.text.strip():
            amount = f"{gauge.attr('aria-valuenow')}/{gauge.attr('aria-valuemax') or 100}"
            gauge.append(Text(gauge.attr("aria-valuetext") or amount))


def _first_words(element: Element) -> Text | None:
    return next((node for node in element.descendants if isinstance(node, Text) and node.data.strip()), None)


def write_controls(document: Document, *, whole: bool) -> None:
    """`whole` also keeps commands, and lists that lead elsewhere."""
    labelled = {label.attr("for") for label in document.select("label[for]")}
    for control in document.select("select, textarea, input, progress, meter"):
        if control.tag == "select":
            _write_options(control, whole)
        elif control.tag == "textarea":
            _write_text_area(control)
        elif control.tag == "input":
            _write_input(control, is_labelled=control.attr("id") in labelled)
        else:
            control.replace_with(Text(_amount(control)))
    for button in document.select("button, [role=button]:not(a[href], summary, img)"):
        _write_button(button, whole)


def _write_button(button: Element, whole: bool) -> None:
    label = button.text
    if button.closest("pre"):
        is_token = button.closest("code") and button.previous_sibling and button.next_sibling
        stays = bool(is_token) and not is_command(label)
    elif not label.strip():
        picture = button.select_one("img")
        stays = button.tag != "button" or (picture is not None and not is_command(picture.attr("alt") or ""))
    else:
        stays = whole or not (is_command(label) or button.matches(_OPENS_A_MENU)) or _is_text(button, label)
    if not stays:
        button.extract()
    elif button.tag == "button":
        if button.attr("role") != "tab":
            button.attrs["role"] = "button"
        is_inline = button.closest(_LINE) or _words(button.previous_sibling) or _words(button.next_sibling)
        button.tag = "span" if is_inline else "div"
        if isinstance(button.next_sibling, Element) and button.next_sibling.tag == "button":
            button.insert_after(Text(" "))
        if len(label) < _LONGEST_LABEL and not button.select_one(f"{HEADINGS}, p, li, table, pre"):
            _join_label(button)


def _is_text(button: Element, label: str) -> bool:
    """Whether a label that could be a command is a title, a value or a part of a sentence here."""
    if not any(map(str.isalnum, label)):
        return False
    if not any(map(str.isalpha, label)) and not button.closest(_CELL):
        # A size or an amount, unless it numbers a slide or a page, or counts votes.
        return not any(
            _COUNTER.search(names(box)) for box in (button, *islice(button.ancestors, 2)) if isinstance(box, Element)
        )
    if button.select_one(f"{HEADINGS}, img") or button.matches("[role=tab]"):
        return True
    if (title := button.closest(_TITLE)) and title.text.strip() == label.strip():
        return True
    if button.closest(_CELL) and (any(map(str.isdigit, label)) or label.strip().lower() in ("yes", "no", "open")):
        return True
    after = button.next_sibling
    return _words(button.previous_sibling) and isinstance(after, Text) and bool(after.data.strip())


def _words(node: Node | None) -> bool:
    return isinstance(node, Text) and any(map(str.isalpha, node.data))


def _join_label(button: Element) -> None:
    """Put the parts of a label on one line, such as an endpoint's method, path and summary."""
    for part in button.select("div, :scope > * + *"):
        if part.tag == "div":
            part.tag = "span"
            part.insert_after(Text(" "))
        elif len(part.text) < 2:
            continue
        part.insert_before(Text(" "))


def _write_options(select: Element, whole: bool) -> None:
    options = [option for option in select.select("option:not([value=''], [hidden])") if option.text.strip()]
    leads_elsewhere = (
        len(options) > _MAX_OPTIONS
        or select.closest("nav, header, footer, [role=search]")
        or _NAVIGATING_LIST.search(f"{names(select)} {select.attr('name')} {select.attr('aria-label')}".lower())
        or any(_NAVIGATING_OPTION.match(option.text.strip()) for option in options)
        or "location" in (select.attr("onchange") or "")
    )
    if leads_elsewhere and not whole:
        options = [option for option in options if select.closest(_CELL) and option.matches("[selected]")]
    if not options:
        select.extract()
        return
    select.clear()
    select.tag = "span"
    select.attrs["role"] = "listbox"
    for number, option in enumerate(options):
        label: Node = Text(one_line(option.text))
        if len(options) > 1 and option.matches("[selected]"):
            label = Element("b", None, [label])
        select.extend([Text(" / " if number else " "), label])
    select.append(Text(" "))


def _write_text_area(area: Element) -> None:
    text = area.text.strip()
    is_given = area.matches("[readonly], [disabled], [class*=code i], [id*=code i]")
    # One line that can be typed over is a prompt, such as "Leave a comment".
    if not text or area.closest(_EDITOR) or not (is_given or "\n" in text or text.endswith((">", ";", "}"))):
        area.extract()
    else:
        area.tag = "pre" if "\n" in text else "code"


def _write_input(field: Element, *, is_labelled: bool) -> None:
    kind, value = (field.attr("type") or "text").lower(), one_line(field.attr("value") or "")
    if kind == "password":
        return  # It has no text, and is left as the sign of a login wall.
    if field.matches(_TASK):
        field.replace_with(Text("[x] " if field.checked else "[ ] "))
    elif kind == "button" and value:
        field.replace_with(Element("button", {"class": field.attr("class") or ""}, [Text(value)]))
    elif (
        value
        and kind not in ("hidden", "checkbox", "radio", "submit", "reset", "image", "file", "search", "range", "color")
        and (
            field.matches("[readonly], [disabled]")
            or kind in ("number", "date")
            # A field with no other label may hold its prompt as its value.
            or is_labelled
            or field.matches("[placeholder], [aria-label], [aria-labelledby]")
            or (field.closest(_CELL) and len(value) < 40)
        )
        and not _NAVIGATING_LIST.search(f"{names(field)} {field.attr('name')}".lower())
    ):
        field.replace_with(Text(f" {value} "))
    else:
        field.extract()


def _amount(bar: Element) -> str:
    value, most = bar.attr("value"), bar.attr("max") or "1"
    return f" {one_line(bar.text) or f'{value}/{most}'} " if value and value != "0" else ""
