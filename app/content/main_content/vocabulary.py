"""What page authors call the parts of a page, in their markup and in their text."""

import re
from functools import cache

_NAME_GROUPS = {
    "menu": "nav navbar navigation menu menus submenu megamenu menubar menuitem mainmenu topnav subnav topbar dropdown",
    "breadcrumb": "breadcrumb breadcrumbs crumb crumbs bread",
    "header": "header masthead banner head",
    "footer": "footer foot contentinfo colophon copyright",
    "sidebar": "aside sidebar side complementary rail sider",
    "comment": "comment comments commentlist disqus respond discussion pinglun cmt",
    "post": "reply replies answer answers message postbody posts thread topic forum floor",
    "related": "related recommend recommended recommendations popular trending similar recent latest hot rank "
    "suggested upsell tuijian xgyd relate",
    "share": "share sharing social follow facebook twitter weibo fenxiang",
    "consent": "cookie cookies consent gdpr onetrust cookiebot ccpa",
    "dialog": "dialog alertdialog modal popup overlay drawer tooltip popover offcanvas",
    "advert": "ad ads advert adverts advertisement adsbygoogle dfp adslot",
    "promotion": "advertising sponsor sponsored promo",
    "signup": "newsletter subscribe subscription signup login signin register cta",
    "form": "form search filter filters facet facets sort",
    "author": "author poster username nickname",
    "byline": "byline bio meta date time timestamp dateline source editor",
    "profile": "user avatar profile userinfo",
    "tags": "tag tags category categories keywords",
    "paging": "pagination pager paging prev previous next",
    "actions": "btn button buttons actions toolbar tools vote like controls",
    "state": "state status label badge solved resolved closed locked accepted",
    "contents": "toc",
    "notes": "footnote footnotes sidenote sidenotes marginnote endnote endnotes references bibliography "
    "admonition callout",
    "caption": "caption figcaption figure credit gallery",
    "main": "main",
    "article": "article entry story blog news",
    "body": "content body text prose markdown richtext rte wysiwyg description detail details zoom",
    "card": "card item tile teaser grid",
    "product": "product products price",
    "review": "review reviews rating testimonial testimonials",
    "carousel": "carousel slider slide swiper slick",
    "tabs": "tab tabs tabpanel accordion faq faqs",
    "quote": "blockquote quote",
    "unseen": "hidden hide sr skip mobile print",
    "code": "pre code highlight",
    "table": "table",
    "signature": "signature sig",
}
GROUP_BITS = {group: 1 << number for number, group in enumerate(_NAME_GROUPS)}
GROUP_OF_WORD = {word.encode(): GROUP_BITS[group] for group, words in _NAME_GROUPS.items() for word in words.split()}

FILE_ENDINGS = (".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".wps", ".ofd", ".csv", ".zip", ".rar")
PROFILE_ADDRESS = re.compile(
    r"/(?:u|users?|members?|people|profile|authors?)/|/@|space-uid|mod=space|memberlist|user\?id"
)

# Few of the training pages are Chinese news, so the model cannot learn all of their stock phrases by itself.
CHINESE_STOCK_PHRASES = re.compile(
    "版权|版權|转载|轉載|声明|聲明|责任编辑|責任編輯|责编|编辑[:：]|来源[:：]|來源[:：]|原标题|上一篇|下一篇|上一页|下一页"
    "|相关(?:阅读|文章|新闻|推荐|链接)|相關|推荐阅读|延伸阅读|热门|熱門|猜你|分享|扫码|扫一扫|二维码|关注|公众号|点赞|收藏|举报"
    "|登录|登入|注册|註冊|备案|ICP|许可证|返回|打印|字号|字体|点击|查看更多|客户端|广告|当前位置|发表于|只看|积分|评论"
)


@cache
def bits_of(groups: str) -> int:
    return sum(GROUP_BITS[group] for group in groups.split())
