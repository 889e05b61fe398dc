"""What a site's pages, sitemaps and search indexes tell of the site. Everything here is pure."""
