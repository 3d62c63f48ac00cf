//! 3×3 convolution by Winograd's F(4×4, 3×3) (Lavin and Gray 2016): 36 multiplications for 16 outputs, not 144.
//!
//! The output is cut into *tiles* of 4×4 pixels, each of which reads a *window* of 6×6 inputs. For one tile,
//! `y = Aᵀ[(G w Gᵀ) ⊙ (Bᵀ x B)]A`. What is in the square brackets has 36 *points*, and the sum over channels makes each
//! point a matrix product. Both gradients are the exact adjoints of that, so they share one transform of the output's
//! gradient, and padding is only a matter of which pixels a window reads.
//!
//! Transformed tiles are 2.25 times the size of their pixels, so a task takes a *chunk* of a few tiles through every
//! step while they are in the cache.
//!
//! | File | Job |
//! |---|---|
//! | `backward`, `weight_gradient` | The gradients |
//! | `convolution` | The settings, the weights' transform and the forward pass |
//! | `tiling`, `grid` | The loops over the tiles of a chunk; how maps are cut into tiles and chunks |
//! | `strip`, `square` | The pixels under a row of tiles; those of one tile or window |
//! | `operands` | Transformed tiles, arranged for the products |
//! | `transforms`, `tile` | The matrices `A`, `B` and `G`; the sizes |

mod backward;
mod convolution;
mod grid;
mod operands;
mod square;
mod strip;
mod tile;
mod tiling;
mod transforms;
mod weight_gradient;

pub use convolution::Winograd;
pub use operands::TilePanels;
