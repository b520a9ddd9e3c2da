// What page_transport.cpp calls. src/sockets.ts does the work.
/* global addToLibrary, Module */
addToLibrary({
  throng_page_add_route: (transport, url) => Module.sockets.addRoute(transport, url),
  throng_page_remove_route: (transport) => Module.sockets.removeRoute(transport),
  throng_page_open: (transport, peer, url) => Module.sockets.open(transport, peer, url),
  throng_page_write: (transport, peer, bytes, size) => Module.sockets.write(transport, peer, bytes, size),
  throng_page_close: (transport, peer, code) => Module.sockets.close(transport, peer, code),
});
