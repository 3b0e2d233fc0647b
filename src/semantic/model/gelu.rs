//! The GELU activation, no more exactly than the 8 bits need that it is rounded to next.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdUnaryOp};

/// GELU is `max(x, 0)` less a bump that depends on the size of `x` and is gone at this size.
const REACH: f32 = 4.0;
/// The minimax polynomial for that bump, from the first power up. It is within 0.0003.
const BUMP: [f32; 7] =
    [0.5006374, -0.3915315, -0.04161911, 0.1390484, -0.05720289, 0.009851015, -0.0006375003];

pub struct Gelu;

impl SimdUnaryOp<f32> for Gelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let size = ops.min(ops.max(x, ops.sub(ops.zero(), x)), ops.splat(REACH));
        let mut bump = ops.zero();
        for power in (0..BUMP.len()).rev() {
            bump = ops.mul_add(bump, size, ops.splat(-BUMP[power]));
        }
        ops.mul_add(bump, size, ops.max(x, ops.zero()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_near_to_the_exact_function() {
        for x in (-2000..2000_i16).map(|number| f32::from(number) / 100.0) {
            let exact = rten_vecmath::Gelu {}.scalar_eval(x);
            assert!((Gelu.scalar_eval(x) - exact).abs() < 3e-4, "{x}");
        }
    }
}
