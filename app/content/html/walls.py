"""Pages that stand in the way of the one asked for: challenges, rate limits, consent and login walls.

A wall says little, and most of that is its demand. An article about walls says more, and quotes them.
"""

import re
from dataclasses import dataclass

from app.content.html.survey import Survey
from app.content.html.text import one_line, size
from app.errors import ToolError


@dataclass(frozen=True)
class Wall:
    name: str
    advice: str
    browser_may_pass: bool
    title: re.Pattern[str]
    """Titles and headlines that only this kind of wall has."""
    demand: re.Pattern[str]

    def error(self) -> ToolError:
        return ToolError("blocked", f"The site answered with {self.name} instead of the page. {self.advice}")


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases))


_ANOTHER_SOURCE = "Try another source for the same content."
CHALLENGE = Wall(
    "a bot check",
    _ANOTHER_SOURCE,
    True,
    _any_of(
        r"just a moment|one moment,? please|attention required|one (?:more|last) step|(?:security|browser|bot) check(?:point)?",
        r"(?:human|bot|security) verification|verification required|(?:are you|you are) (?:a )?(?:robot|human)|robot check",
        r"robot or human|pardon our interruption|ddos-guard|captcha(?: challenge)?|client challenge|request rejected",
        r"access to this page has been denied|checking your browser|making sure you're not a bot",
        r".{0,6}(?:安全|人机|人機|滑动|滑块|访问)(?:验证|驗證|检查|检测)|验证码(?:拦截|中间页)?|验证中心|请稍候|环境异常|访问异常",
    ),
    _any_of(
        r"(?:verify|verifying|confirm|prove|make sure|making sure|show us|check) (?:that )?you(?: are|'re) (?:not )?(?:a )?"
        r"(?:real )?(?:human|robot|bot|person)",
        r"checking (?:your browser|if the site connection is secure)|(?:verify|verifying) your browser",
        r"needs to review the security of your connection|enable (?:javascript|js) and (?:cookies|disable any ad ?blocker)",
        r"(?:complete|solve|pass) (?:the|this|a) (?:following )?(?:security check|captcha|challenge|puzzle|verification)"
        r"(?: below)? to (?:continue|proceed|access|confirm|prove)",
        r"(?:detected|noticed) (?:some )?(?:unusual|suspicious|automated) (?:traffic|activity|requests)",
        r"unusual (?:traffic|activity) from your|press (?:&|and) hold|made us think you were a bot|i'm not a robot",
        r"(?:enter|type) the characters you see|you(?: have|'ve) been blocked|your (?:request|ip(?: address)?) (?:has been|was|is) blocked",
        r"security service to protect (?:itself|against)|performing security verification|incapsula incident id",
        r"the requested url was rejected|your request is being verified|(?:slide|drag) (?:the slider )?to (?:verify|complete)",
        r"(?s:access denied.{0,400}(?:reference ?#|ray id|your ip|firewall))|banned (?:your access|you|your ip)",
        r"完成.{0,6}(?:验证|驗證)[后後]|[请請](?:先)?(?:完成|进行|通过).{0,6}(?:验证|驗證)|(?:拖动|拖動|按住|滑动).{0,6}(?:滑块|滑塊)|向右滑动",
        r"(?:当前|您的|你的|网络).{0,6}(?:环境|访问|请求|行为|流量)(?:存在|出现)?异常|异常(?:访问|流量|请求)行为|检测到.{0,16}异常",
        r"正在(?:验证|检查|检测)(?:您|你|当前|浏览器)|(?:确认|验证|证明)[您你](?:是否)?(?:是真人|不是机器人|是人类)|请解决以下难题",
        r"输入.{0,6}验证码.{0,6}(?:继续|访问)|(?:请求|访问)(?:已)?被.{0,10}(?:拦截|阻断)",
    ),
)
RATE_LIMIT = Wall(
    "a rate limit",
    "Wait before asking this site again, or try another source.",
    False,
    _any_of(r"(?:429 )?too many requests|rate limit(?:ed| exceeded| reached)|(?:访问|请求|操作)(?:过于|太)?频繁"),
    _any_of(
        r"you(?: are|'re| have been|'ve been) (?:being )?rate.limited|too many requests (?:from your|in a short)",
        r"you(?: have|'ve| are|'re)? (?:sent|made|sending|making) too many requests|too many requests\W+(?:please )?(?:try|wait|slow)",
        r"you(?: have|'ve) (?:exceeded|reached|hit) (?:the|your|a|our) (?:\w+ )?(?:rate|request) limit",
        r"(?:访问|请求|操作|訪問)(?:过于|太过?|過於)(?:频繁|頻繁|快)|(?:访问|请求)(?:频率|次数|速度)(?:过|太|超)",
    ),
)
CONSENT = Wall(
    "a demand for consent",
    _ANOTHER_SOURCE,
    False,
    _any_of(
        r"before you continue.{0,30}|we (?:value|care about|respect) your privacy|your privacy(?: choices| matters)?",
        r"(?:cookie |privacy )?consent(?: required)?|privacy gate|(?:在您)?继续.{0,20}之前|我们(?:重视|尊重)您的隐私",
    ),
    _any_of(
        r"(?:accept|agree to|consent to) (?:\w+ ){0,4}(?:cookies|privacy policy|terms)(?: \w+){0,3} to (?:continue|access|view|read|proceed)",
        r"to (?:continue|access|view|read|proceed)[^.]{0,40}(?:accept|agree to|consent to) (?:\w+ ){0,4}(?:cookies|privacy)",
        r"we use cookies and data to|we and our (?:\d+ )?partners (?:use|store|process|ask)|if you choose to .?(?:accept|reject) all",
        r"(?:同意|接受).{0,20}(?:cookie|隐私|条款).{0,12}(?:继续|才能|方可)|继续.{0,12}(?:请|需要?)先?(?:同意|接受)",
    ),
)
COOKIE_GATE = Wall(
    "a demand for cookies",
    _ANOTHER_SOURCE,
    True,
    _any_of(r"cookies (?:are )?(?:required|disabled|turned off|not enabled)"),
    _any_of(
        r"please (?:enable|turn on|allow) cookies|cookies (?:must be|need to be|are not) enabled|请(?:启用|开启|打开).{0,6}cookie"
    ),
)
_LOG_IN = r"(?:log ?in|sign ?in|sign up|subscribe|register|create (?:a free|an) account)"
LOGIN = Wall(
    "a login wall",
    "Try a public source for the same content, or send credentials that you hold with HttpRequest.",
    False,
    _any_of(
        rf"(?:please )?(?:log ?in|sign ?in|log on)(?: required| or \w+(?: \w+)?| to .{{1,40}}| page)?|authentication required",
        r"members only|(?:用户|账号|帐号|会员|请先?)?(?:登录|登入|登陆)(?:.?注册|.{0,6})|统一身份认证.{0,4}",
    ),
    _any_of(
        rf"{_LOG_IN}(?: or [\w ]{{1,24}}?)?(?: now| in)? to (?:continue|keep reading|view|see|read|access|unlock)",
        r"you(?: must|'ll need to| need to| have to) (?:be (?:logged|signed) in|log ?in|sign ?in)(?! to (?:post|comment|reply|leave|vote|rate))",
        r"(?:only available|available only|only visible) to (?:registered|logged.in|signed.in|paid|paying|members|subscribers)",
        r"(?:content|article|page|story) is (?:for|reserved for) (?:members|subscribers)|you are not logged in or",
        r"(?:登录|登入|登陆)[后後](?:才能|才可以?|方可|即可|可以?)?(?:继续|繼續)?(?:查看|阅读|閱讀|访问|浏览|瀏覽|继续|可见)",
        r"[请請]先(?:登录|登入|登陆)(?!后?再?(?:评论|回复|发表))|需要先?(?:登录|登入)(?!后?才?[能可]?以?(?:评论|回复|回帖|发表|下载))|[您你](?:尚未|还没有|还未)登录",
    ),
)
_WALLS = (RATE_LIMIT, CHALLENGE, CONSENT, COOKIE_GATE, LOGIN)

# What the challenge pages of the large bot filters load, and ordinary pages behind those filters do not.
_CHALLENGE_CODE = re.compile(
    r"_cf_chl_opt|/orchestrate/|captcha-delivery\.com|px-captcha|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|gokuProps"
    r"|acw_sc__v2|__jsl_clearance|/\.within\.website/|sucuri_cloudproxy|/_sec/verify|ddos-guard/js-challenge"
)
_CAPTCHA = ".g-recaptcha, .h-captcha, .cf-turnstile, #px-captcha, #challenge-form, [class*=geetest], #nocaptcha, iframe[src*=captcha]"
_QUOTED = re.compile(
    r"\"[^\"\n]{3,200}\"|“[^”\n]{3,200}”|「[^」\n]{2,100}」|‘[^’\n]{3,200}’|(?<!\w)'[^'\n]{3,200}'(?!\w)"
)
_TITLE_PARTS = re.compile(r"\s[-|–—·•:/]\s|[|_｜]|(?<=[^\x00-\x7f])-")
_COOKIE_TALK = re.compile(r"cookie|consent|personal data|同意")

_TERSE = 350
_SHORT = 1200
_LONGEST_WALL = 3500


def find_wall(survey: Survey, title: str, status: int) -> Wall | None:
    if status == 429 and not _has_challenge_code(survey):
        return RATE_LIMIT
    if survey.core_size > _LONGEST_WALL * 2 or survey.prose_size > _LONGEST_WALL:
        return None
    prose = survey.prose_size
    if prose < _SHORT and _has_challenge_code(survey):
        return CHALLENGE
    text = _own_words(survey)
    headline = survey.core.select_one("h1, h2")
    parts = [*_TITLE_PARTS.split(title), one_line(headline.text) if headline else ""]
    titles = [part.lower().replace("’", "'").strip(" .…!?！？。") for part in parts]
    for wall in _WALLS:
        is_titled = any(wall.title.fullmatch(part) for part in titles)
        demands = len(set(wall.demand.findall(text)))
        if _is_wall(wall, survey, text, is_titled, demands, status):
            return wall
    if prose < _TERSE / 3 and survey.core_size < _TERSE and not survey.core.select_one("form p, article"):
        if survey.core.select_one("input[type=password]"):
            return LOGIN
        if survey.core.select_one(_CAPTCHA) and not survey.core.select_one("label"):
            return CHALLENGE
    return None


def _is_wall(wall: Wall, survey: Survey, text: str, is_titled: bool, demands: int, status: int) -> bool:
    prose = survey.prose_size
    if is_titled:
        if wall is LOGIN:
            has_form = survey.core.select_one("input[type=password]") is not None
            return prose < _SHORT and (
                has_form or demands > 0 or (prose < _TERSE / 2 and bool(survey.page.select_one("form")))
            )
        if wall is CONSENT:
            return demands > 0 or (prose < _SHORT and bool(_COOKIE_TALK.search(text)))
        return prose < _TERSE / 4 or (demands > 0 and prose < _SHORT) or demands > 1 or status >= 400
    if not demands:
        return False
    if status >= 400:
        return status not in (404, 410)
    # What is left of the page without the demand, counting a listing's links too.
    rest = sum(
        size(sentence) for sentence in re.split(r"\n|(?<=[.!?]) |[。！？]", text) if not wall.demand.search(sentence)
    )
    if wall in (CONSENT, COOKIE_GATE):
        return sum(size(line) for line in text.splitlines() if not _COOKIE_TALK.search(line)) < _TERSE / 4
    return rest < _TERSE / 2 or (demands > 1 and rest < _TERSE * 2)


def _own_words(survey: Survey) -> str:
    """What the page says itself, as opposed to what it quotes."""
    text = "\n".join(survey.lines)
    for quotation in survey.core.select("blockquote, q, code")[:50]:
        text = text.replace(one_line(quotation.text), "", 1)
    return _QUOTED.sub("", text).lower().replace("’", "'")


def _has_challenge_code(survey: Survey) -> bool:
    frames = (frame.attr("src") or "" for frame in survey.page.select("iframe[src]"))
    return bool(_CHALLENGE_CODE.search(" ".join((*survey.scripts.addresses, *frames, survey.scripts.code[:50_000]))))


def teaser_note(survey: Survey) -> str | None:
    """For a page that gives its first paragraphs and keeps the rest behind a login."""
    if survey.core_size < _LONGEST_WALL and re.search(_REST_WITHHELD, _own_words(survey)):
        return "The site keeps the rest of this page for readers who log in or subscribe; this is only its beginning."
    return None


_REST_WITHHELD = (
    rf"{_LOG_IN}[\w ]{{0,30}} to (?:continue reading|keep reading|(?:read|unlock|view) (?:the )?(?:full|rest|entire|this article))"
    r"|(?:登录|订阅|付费|会员).{0,8}(?:(?:查看|阅读|解锁)(?:全文|剩余|完整)|继续阅读)"
)
