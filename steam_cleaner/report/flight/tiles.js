// Lays web map tiles on the track's plane, which is linear in latitude and longitude.
"use strict";

const TILE_PX = 256;
const MOST_TILES = 48;
const MERCATOR_LIMIT_DEG = 85;
const RADIANS = Math.PI / 180;

// Returns Plotly images that cover a view. `origin` gives the plane's 0 and its metres per degree.
function tilesFor(tiles, origin, xRange, yRange, widthPx) {
  const lons = xRange.map((east) => origin.lon + east / origin.east);
  const lats = yRange.map((north) => Math.max(-MERCATOR_LIMIT_DEG, Math.min(origin.lat + north / origin.north, MERCATOR_LIMIT_DEG)));
  const sharpest = Math.round(Math.log2(((360 / (lons[1] - lons[0])) * widthPx) / TILE_PX));
  const zoom = Math.max(0, Math.min(sharpest, tiles.deepest_zoom));
  const count = 2 ** zoom;
  const column = (lon) => Math.floor(((lon + 180) / 360) * count);
  const row = (lat) => Math.floor(((1 - Math.asinh(Math.tan(lat * RADIANS)) / Math.PI) / 2) * count);
  const eastOf = (x) => ((x / count) * 360 - 180 - origin.lon) * origin.east;
  const northOf = (y) => (Math.atan(Math.sinh(Math.PI * (1 - (2 * y) / count))) / RADIANS - origin.lat) * origin.north;
  const images = [];
  for (let x = column(lons[0]); x <= column(lons[1]) && images.length < MOST_TILES; x++) {
    for (let y = row(lats[1]); y <= row(lats[0]); y++) {
      const place = { z: zoom, x: ((x % count) + count) % count, y };
      images.push({
        source: tiles.address.replace(/\{([zxy])\}/g, (_, name) => place[name]),
        ...{ xref: "x", x: eastOf(x), sizex: eastOf(x + 1) - eastOf(x) },
        ...{ yref: "y", y: northOf(y), sizey: northOf(y) - northOf(y + 1) },
        ...{ sizing: "stretch", layer: "below", opacity: 0.55 },
      });
    }
  }
  return images;
}
