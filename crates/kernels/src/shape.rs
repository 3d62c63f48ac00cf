//! The size of a batch of maps.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub pictures: usize,
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl Shape {
    /// The rows of all the pictures together.
    pub fn lines(self) -> usize {
        self.pictures * self.height
    }

    /// The values in one line.
    pub fn line_len(self) -> usize {
        self.width * self.channels
    }

    /// The values in one picture.
    pub fn picture_len(self) -> usize {
        self.height * self.line_len()
    }

    /// The values in the batch.
    ///
    /// # Panics
    /// As [`checked_product`] does.
    pub fn len(self) -> usize {
        checked_product(self.into())
    }
}

impl From<[usize; 4]> for Shape {
    fn from([pictures, height, width, channels]: [usize; 4]) -> Shape {
        Shape { pictures, height, width, channels }
    }
}

impl From<Shape> for [usize; 4] {
    fn from(shape: Shape) -> [usize; 4] {
        [shape.pictures, shape.height, shape.width, shape.channels]
    }
}

/// The product of a shape's sides.
///
/// # Panics
/// If it overflows. A count that wrapped round would pass the checks that unchecked reads rely on.
#[inline(always)]
pub fn checked_product<const N: usize>(sides: [usize; N]) -> usize {
    let mut count: usize = 1;
    for side in sides {
        count = count.checked_mul(side).expect("the shape fits in memory");
    }
    count
}
