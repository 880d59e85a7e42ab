"""The site that the released jobs crawled: its shops page by POST, and its news by a script."""

NEWS = """<h1>News 1</h1><button onclick="document.querySelector('h1').textContent = 'News 2'; this.remove()">Older"""
PAGES = {
    "/": '<h1>Harbour</h1><a id="shops" href="/shops">Shops</a><a id="news" href="/news">News</a>',
    "/shops": """<h1>Shops 1</h1><li>Quay <b>£4.50</b></li><li>Café <b>£1,200.00</b></li>
        <form method="post" action="/more"><input type="hidden" name="after" value="Café"><button>More</button>""",
    "/more": lambda seen: f"<h1>Shops after {seen.form['after']}</h1><li>Pier <b>£3.00</b></li>",
    "/news": NEWS,
}
