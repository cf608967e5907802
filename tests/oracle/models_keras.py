"""Exports a Keras classifier with tf2onnx, with onnxruntime's outputs. Its weights are seeded.

Without arguments it writes a miniature to tests/fixtures/models. With `--full` it writes
MobileNetV2 to the model cache.
"""

import sys

import keras
import tensorflow as tf
import tf2onnx
from keras import layers
from model_cases import CACHE, FIXTURES, synthetic_images, write_case


def miniature() -> keras.Model:
    image = keras.Input((30, 30, 3))
    x = layers.Conv2D(16, 3, strides=2, padding="same")(layers.Rescaling(0.5, -0.1)(image))
    x = layers.ReLU(6)(layers.BatchNormalization()(x))
    x = layers.MaxPooling2D(3, strides=2)(layers.ZeroPadding2D(1)(x))
    y = layers.DepthwiseConv2D(3, padding="same", activation="swish")(x)
    x = layers.Concatenate()([x, layers.Add()([x, layers.Conv2D(16, 1)(y)])])
    x = layers.Conv2D(16, 3, strides=2)(layers.ZeroPadding2D(((0, 1), (0, 1)))(x))
    x = layers.GlobalAveragePooling2D()(layers.AveragePooling2D(3, strides=2, padding="same")(x))
    return keras.Model(image, layers.Dense(3, activation="softmax")(x))


def main() -> None:
    keras.utils.set_random_seed(0)
    if "--full" in sys.argv:
        network = keras.applications.MobileNetV2((224, 224, 3), weights=None, classes=3)
        path = CACHE / "mobilenetv2-keras.onnx"
    else:
        network, path = miniature(), FIXTURES / "keras.onnx"
    shape = network.input_shape[1:]
    for layer in network.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    network(synthetic_images(2, shape, seed=0), training=True)
    signature = [tf.TensorSpec((None, *shape), tf.float32, name="image")]
    function = tf.function(lambda image: {"scores": network(image, training=False)}, input_signature=signature)
    path.parent.mkdir(parents=True, exist_ok=True)
    tf2onnx.convert.from_function(function, signature, opset=17, output_path=str(path))
    write_case(path, shape)


if __name__ == "__main__":
    main()
