"""Top-k and a YOLOv8 post-process on NumPy arrays. PyTorch and CuPy tensors work the same way."""

import numpy as np
import topsel

best = topsel.topk(np.array([0.1, 0.9, 0.4, 0.9], np.float32), 2)
print("top two:", best.values, "at", best.indices)

# The rows are cx, cy, w, h and two classes; each column is a candidate.
output = np.array(
    [[[50, 52, 200], [50, 50, 80], [40, 40, 20], [40, 40, 60], [0.9, 0.8, 0], [0, 0, 0.7]]],
    np.float32,
)
found = topsel.Detector("yolov8", score_threshold=0.25)(output=output)
for slot in range(found.count[0]):
    print("label", found.labels[0, slot], "box", found.boxes[0, slot])
assert found.indices[0, :3].tolist() == [0, 2, -1]
