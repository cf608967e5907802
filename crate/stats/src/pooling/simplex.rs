//! Nelder and Mead's search for the least value of a function of three numbers.

type Point = [f64; 3];

const FIRST_STEP: f64 = 0.1;
const TOLERANCE: f64 = 1e-7;
const MOST_STEPS: usize = 2000;

pub(super) fn minimise(function: &dyn Fn(Point) -> f64, start: Point) -> Point {
    let tried = |point: Point| (function(point), point);
    let towards =
        |from: Point, to: Point, part: f64| tried([0, 1, 2].map(|at| from[at] + part * (to[at] - from[at])));
    let mut corners = [0, 1, 2, 3]
        .map(|corner| tried([0, 1, 2].map(|at| start[at] + if at == corner { FIRST_STEP } else { 0.0 })));
    for _ in 0..MOST_STEPS {
        corners.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [best, _, next_worst, worst] = corners;
        if corners.iter().all(|corner| (0..3).all(|at| (corner.1[at] - best.1[at]).abs() < TOLERANCE)) {
            break;
        }
        let centre = [0, 1, 2].map(|at| corners[..3].iter().map(|corner| corner.1[at]).sum::<f64>() / 3.0);
        let reflected = towards(centre, worst.1, -1.0);
        if reflected.0 < best.0 {
            let further = towards(centre, worst.1, -2.0);
            corners[3] = if further.0 < reflected.0 { further } else { reflected };
        } else if reflected.0 < next_worst.0 {
            corners[3] = reflected;
        } else {
            let nearer = towards(centre, worst.1, if reflected.0 < worst.0 { -0.5 } else { 0.5 });
            if nearer.0 < reflected.0.min(worst.0) {
                corners[3] = nearer;
            } else {
                corners = corners.map(|corner| towards(best.1, corner.1, 0.5));
            }
        }
    }
    corners[0].1
}
