"""What each kind of wall says, in English and Chinese. The patterns are for text in lower case."""

import re
from dataclasses import dataclass

from app.errors import ToolError


@dataclass(frozen=True)
class Wall:
    name: str
    title: re.Pattern[str]
    """Matches the whole of a title or headline."""
    demand: re.Pattern[str]
    advice: str = "Try another source for the same content."
    browser_may_pass: bool = False

    def error(self) -> ToolError:
        return ToolError("blocked", f"The site answered with {self.name} instead of the page. {self.advice}")


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases))


_YOU_ARE = "you(?: are|'re)"
_YOU_HAVE = "you(?: have|'ve)"
_VERIFY = "(?:验证|驗證)"

CHALLENGE = Wall(
    "a bot check",
    title=_any_of(
        r"just a moment|one moment,? please|attention required|one (?:more|last) step|checking your browser",
        r"(?:\w+ )?(?:security|browser|bot|robot) check(?:point)?|(?:human|bot|security) verification",
        r"verification required|are you (?:a )?(?:robot|human)|robot or human|making sure you're not a bot",
        r"pardon our interruption|ddos-guard|(?:captcha|client) challenge|request rejected",
        r"access to this page has been denied",
        rf".{{0,6}}(?:安全|人机|人機|滑动|滑块|访问){_VERIFY}|验证码(?:拦截|中间页)|验证中心|请稍候|环境异常|访问异常",
    ),
    demand=_any_of(
        rf"(?:verify|verifying|confirm|prove|make sure|making sure|show us|know|check) (?:that )?{_YOU_ARE} (?:not )?"
        r"(?:a )?(?:real )?(?:human|robot|bot|person)",
        r"checking (?:your browser|if the site connection is secure)|(?:verify|verifying) your browser",
        r"needs to review the security of your connection|performing security verification",
        r"enable (?:javascript|js) and (?:cookies|disable any ad ?blocker)",
        r"(?:complete|solve|pass) (?:the|this|a) (?:following )?(?:security check|captcha|challenge|puzzle"
        r"|verification)(?: below)? to (?:continue|proceed|access|confirm|prove)",
        r"(?:detected|noticed) (?:some )?(?:unusual|suspicious|automated) (?:traffic|activity|requests)",
        r"unusual (?:traffic|activity) from your|made us think you were a bot|i'm not a robot",
        r"press (?:&|and) hold to confirm|(?:slide|drag) (?:the slider )?to (?:verify|complete)",
        r"(?:enter|type) the characters you see|select all (?:squares|images) (?:containing|with)",
        rf"{_YOU_HAVE} been blocked|your (?:request|ip(?: address)?) (?:has been|was|is) blocked",
        r"security service to protect (?:itself|against)|incapsula incident id|the requested url was rejected",
        r"your request is being verified|banned (?:your access|your ip)",
        r"(?s:access denied.{0,400}(?:reference ?#|ray id|your ip|firewall|automated))",
        rf"完成.{{0,6}}{_VERIFY}[后後]|[请請]先?(?:完成|进行|通过).{{0,6}}{_VERIFY}|请解决以下难题",
        r"(?:拖动|拖動|按住|滑动).{0,6}(?:滑块|滑塊)|向右滑动.{0,4}验证|输入.{0,6}验证码.{0,6}(?:继续|访问)",
        r"(?:当前|您的|你的|网络).{0,6}(?:环境|访问|请求|行为|流量)(?:存在|出现)?异常|检测到.{0,16}异常(?:访问|流量|请求)",
        r"正在(?:验证|检查|检测)(?:您|你|当前|浏览器)|(?:确认|验证|证明)[您你](?:是否)?(?:是真人|不是机器人|是人类)",
        r"(?:请求|访问)已?被.{0,10}(?:拦截|阻断)",
    ),
    browser_may_pass=True,
)

RATE_LIMIT = Wall(
    "a rate limit",
    title=_any_of(r"(?:429 )?too many requests|rate limit(?:ed| exceeded| reached)|(?:访问|请求|操作)(?:过于|太)?频繁"),
    demand=_any_of(
        rf"(?:{_YOU_ARE} being|{_YOU_ARE}|{_YOU_HAVE} been) rate.limited|too many requests (?:from your|in a short)",
        rf"(?:{_YOU_HAVE}|{_YOU_ARE}|you) (?:sent|made|sending|making) too many requests",
        r"(?:too many requests|rate limit exceeded)\W+(?:please )?(?:try|wait|slow)",
        rf"{_YOU_HAVE} (?:exceeded|reached|hit) (?:the|your|a|our) (?:\w+ )?(?:rate|request) limit",
        r"(?:访问|请求|操作|訪問)(?:过于|太过?|過於)(?:频繁|頻繁|快)|(?:访问|请求)(?:频率|次数|速度)[过太超]",
    ),
    advice="Wait before asking this site again, or try another source.",
)

_ACCEPT = r"(?:accept|agree to|consent to) (?:\w+ ){0,4}(?:cookies|privacy|terms)"
_GO_ON = "to (?:continue|access|view|read|proceed)"

CONSENT = Wall(
    "a demand for consent",
    title=_any_of(
        r"before you continue.{0,30}|we (?:value|care about|respect) your privacy|your privacy(?: choices| matters)?",
        r"(?:cookie |privacy )?consent(?: required)?|privacy gate|(?:在您)?继续.{0,20}之前|我们(?:重视|尊重)您的隐私",
    ),
    demand=_any_of(
        rf"{_ACCEPT}(?: \w+){{0,3}} {_GO_ON}|{_GO_ON}[^.]{{0,40}}{_ACCEPT}",
        r"by (?:clicking|selecting|choosing|continuing)[^.]{0,60}you (?:agree|consent|accept)[^.]{0,60}cookies",
        r"we use cookies and data to|we and our (?:\d+ )?partners (?:use|store|process|ask)",
        r"(?:同意|接受).{0,20}(?:cookie|隐私|条款).{0,12}(?:继续|才能|方可)|继续.{0,12}(?:请|需要?)先?(?:同意|接受)",
    ),
)

COOKIE_GATE = Wall(
    "a demand for cookies",
    title=_any_of(r"cookies (?:are )?(?:required|disabled|turned off|not enabled)"),
    demand=_any_of(
        r"please (?:enable|turn on|allow) cookies|cookies (?:must be|need to be|are not) enabled",
        r"请(?:启用|开启|打开).{0,6}cookie",
    ),
    browser_may_pass=True,
)

_JOIN = r"(?:log ?in|sign ?in|sign up|subscribe|register|create (?:a free|an) account)"
_LOG_IN = "(?:登录|登入|登陆)"

LOGIN = Wall(
    "a login wall",
    title=_any_of(
        r"(?:please )?(?:log ?in|sign ?in|log on)(?: required| or \w+(?: \w+)?| to .{1,40}| page)?",
        r"authentication required|members only",
        rf"(?:用户|账号|帐号|会员|扫码|请先?)?{_LOG_IN}.{{0,6}}|统一身份认证.{{0,4}}",
    ),
    demand=_any_of(
        rf"{_JOIN}(?: or [\w ]{{1,24}}?)?(?: now)? to (?:continue|keep reading|view|see|read|access|unlock)",
        r"you(?: must|'ll need to| need to| have to) (?:be (?:logged|signed) in|log ?in|sign ?in)"
        r"(?! (?:or register )?to (?:post|comment|reply|leave|vote|rate))",
        r"(?:only available|available only|only visible) to (?:registered|logged.in|signed.in|members|subscribers)",
        r"(?:content|article|page|story) is (?:for|reserved for) (?:members|subscribers)|you are not logged in or",
        rf"{_LOG_IN}[后後](?:才能|才可以?|方可|即可|可以?)?(?:继续|繼續)?(?:查看|阅读|閱讀|访问|浏览|瀏覽|继续|可见)",
        rf"(?:[请請]先|需要先?){_LOG_IN}(?!.{{0,5}}(?:评论|回复|回帖|发表|下载))|[您你](?:尚未|还没有|还未)登录",
    ),
    advice="Try a public source for the same content, or send credentials that you hold in headers.",
)

WALLS = (RATE_LIMIT, CHALLENGE, CONSENT, COOKIE_GATE, LOGIN)

REST_WITHHELD = _any_of(
    rf"{_JOIN}[\w ]{{0,30}} to (?:continue reading|keep reading|(?:read|unlock|view) (?:the )?(?:full|rest|entire))",
    r"(?:登录|订阅|付费|会员).{0,8}(?:(?:查看|阅读|解锁)(?:全文|剩余|完整)|继续阅读)",
)
