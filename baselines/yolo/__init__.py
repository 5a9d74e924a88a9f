"""The blocks, anchors, decoding and loss that the YOLO families share. They are public: build on them."""
