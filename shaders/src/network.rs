//! The layers of the `learned` saliency model. `perception/learned/train.py` has the same ones.
//!
//! Each is a convolution of 3×3 over an earlier tensor, padded with zeros. Tensor 0 is the input, and layer n writes tensor n + 1.
//! A tensor lies row by row, with a place's channels side by side.

/// A layer's outputs are computed this many at a time.
pub const GROUP: usize = 16;

/// A square of places.
#[derive(Clone, Copy, Debug)]
pub struct Tensor {
    /// The places each way.
    pub side: usize,
    /// The numbers at each.
    pub channels: usize,
}

impl Tensor {
    /// All its numbers.
    pub const fn words(self) -> usize {
        self.side * self.side * self.channels
    }
}

/// In the input, a place has red, green, blue and `contrast`'s map for each of 2×2 cells. In the output it has 4×4 cells.
pub const TENSORS: [Tensor; 10] = {
    const fn tensor(side: usize, channels: usize) -> Tensor {
        Tensor { side, channels }
    }
    let middle = tensor(16, 32);
    let coarse = tensor(8, 48);
    [tensor(32, 16), tensor(32, 32), middle, middle, coarse, coarse, tensor(8, 32), middle, middle, tensor(16, 16)]
};

/// The number of layers.
pub const LAYERS: usize = TENSORS.len() - 1;
/// The last layer gives the logarithm of the response, within these bounds.
pub const LOG_RESPONSE: [f32; 2] = [-10.0, 5.0];

/// One convolution.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// The tensor that it reads.
    pub source: usize,
    /// The places from one tap to the next.
    pub dilation: usize,
    /// A tensor of half its side, which is added to its result.
    pub coarser: Option<usize>,
}

/// The layer of this number.
pub const fn layer(number: usize) -> Layer {
    match number {
        5 => Layer { source: 5, dilation: 2, coarser: None },
        6 => Layer { source: 3, dilation: 1, coarser: Some(6) },
        _ => Layer { source: number, dilation: 1, coarser: None },
    }
}

/// The weights of one group of a layer's outputs, in vectors of [`GROUP`]: the biases, and then by row, column and input.
pub const fn group_vectors(number: usize) -> usize {
    1 + 9 * TENSORS[layer(number).source].channels
}

/// The vectors of weights before a layer's own.
pub fn first_vector(number: usize) -> usize {
    (0..number).map(|earlier| group_vectors(earlier) * TENSORS[earlier + 1].channels / GROUP).sum()
}

/// The words of the tensors before this one.
pub fn first_word(tensor: usize) -> usize {
    TENSORS[..tensor].iter().map(|tensor| tensor.words()).sum()
}

/// A layer as WGSL constants.
pub(crate) fn constants(number: usize) -> String {
    let Layer { source, dilation, coarser } = layer(number);
    let constants = [
        ("NETWORK_WORDS", first_word(TENSORS.len())),
        ("SOURCE", first_word(source)),
        ("SOURCE_SIDE", TENSORS[source].side),
        ("INPUTS", TENSORS[source].channels),
        ("RESULT", first_word(number + 1)),
        ("RESULT_SIDE", TENSORS[number + 1].side),
        ("OUTPUTS", TENSORS[number + 1].channels),
        ("DILATION", dilation),
        ("COARSER", coarser.map_or(0, first_word)),
        ("FIRST_VECTOR", first_vector(number)),
        ("GROUP_VECTORS", group_vectors(number)),
    ];
    let [min, max] = LOG_RESPONSE;
    constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat()
        + &format!("const IS_LAST_LAYER = {};\nconst LOG_RESPONSE = vec2f({min:?}, {max:?});\n", number + 1 == LAYERS)
}
