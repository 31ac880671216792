#include <Eigen/Eigenvalues>
#include <cmath>

#include "mapper/row_sweep.hpp"
#include "pathmine/core/random.hpp"
#include "pathmine/mapper/filters.hpp"

namespace pathmine {
namespace {

using Vector = Eigen::VectorXd;
using Operator = std::function<Vector(const Vector&)>;

struct Eigenpair {
    double value;
    Vector vector;
};

void remove_parts_along(const std::vector<Vector>& basis, Vector& vector) {
    for (int pass = 0; pass < 2; ++pass) {
        for (const Vector& known : basis) vector -= known.dot(vector) * known;
    }
}

/// The greatest eigenvalue of a symmetric operator, at right angles to `found`, by Lanczos's method.
Eigenpair leading_eigenpair(const Operator& apply, Eigen::Index size, std::vector<Vector> found) {
    constexpr Eigen::Index most_steps = 80;
    const std::size_t known = found.size();
    RandomStream random(0, known);
    Vector next(size);
    for (double& entry : next) entry = random.uniform() - 0.5;
    remove_parts_along(found, next);
    Vector diagonal(most_steps);
    Vector beside(most_steps);
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    Eigen::Index steps = 0;
    for (bool converged = false; !converged && steps < most_steps;) {
        found.push_back(next.normalized());
        next = apply(found.back());
        diagonal[steps] = next.dot(found.back());
        remove_parts_along(found, next);
        beside[steps++] = next.norm();
        solver.computeFromTridiagonal(diagonal.head(steps), beside.head(steps - 1));
        const double residual = beside[steps - 1] * std::abs(solver.eigenvectors()(steps - 1, steps - 1));
        converged = residual <= 1e-10 * solver.eigenvalues().cwiseAbs().maxCoeff() || std::ssize(found) == size;
    }
    Eigenpair pair{solver.eigenvalues()[steps - 1], Vector::Zero(size)};
    for (Eigen::Index i = 0; i < steps; ++i) pair.vector += solver.eigenvectors()(i, steps - 1) * found[known + i];
    return pair;
}

/// Times the centred matrix of inner products, which is never formed.
Operator inner_products(const Cloud& cloud, const Vector& shares, Executor& executor) {
    if (cloud.points != nullptr) {
        const Coordinates& points = *cloud.points;
        const Eigen::Map<const Eigen::MatrixXd> raw(points.values.data(), static_cast<Eigen::Index>(points.dimensions),
                                                    shares.size());
        const std::vector<double> means = column_means(points, cloud.rows);
        // Products by coefficient keep one order of summation, where Eigen's blocked ones follow the cache's size.
        return [centred = Eigen::MatrixXd(raw.colwise() - Vector::Map(means.data(), raw.rows()))](const Vector& v) {
            Vector loadings = Vector::Zero(centred.rows());
            for (Eigen::Index i = 0; i < v.size(); ++i) loadings += v[i] * centred.col(i);
            return Vector(centred.transpose().lazyProduct(loadings));
        };
    }
    return [&](const Vector& v) {
        const Vector centred = v - v.sum() * shares;
        const std::vector<double> sums =
            mapper::weighted_row_sums(cloud.distances, {centred.data(), cloud.rows.size()}, "Scaling", executor,
                                      [](double distance) { return distance * distance; });
        const Eigen::Map<const Vector> product(sums.data(), v.size());
        return Vector(-0.5 * (product.array() - product.dot(shares)));
    };
}

}  // namespace

std::vector<std::vector<double>> principal_axes(const Cloud& cloud, std::size_t axes, Executor& executor) {
    const std::size_t size = cloud.rows.size();
    const Vector shares = Vector::Map(mapper::row_shares(cloud).data(), static_cast<Eigen::Index>(size));
    const Vector roots = shares.cwiseSqrt();
    const Operator products = inner_products(cloud, shares, executor);
    // The solver for tridiagonal matrices wants entries near one.
    const double reach = cloud.distances.bound() * cloud.distances.unit();
    const Operator weighted = [&](const Vector& v) -> Vector {
        return roots.cwiseProduct(products(roots.cwiseProduct(v))) / (reach * reach);
    };

    std::vector<std::vector<double>> scores(axes, std::vector<double>(size));
    std::vector<Vector> found = {roots};
    double least_value = 0;
    for (std::size_t axis = 0; axis < axes && axis + 1 < size && reach > 0; ++axis) {
        const Eigenpair pair = leading_eigenpair(weighted, roots.size(), found);
        if (pair.value <= least_value) break;
        if (axis == 0) least_value = 1e-12 * pair.value;
        found.push_back(pair.vector);
        Vector score = reach * std::sqrt(pair.value) * pair.vector.cwiseQuotient(roots);
        if (-score.minCoeff() > score.maxCoeff()) score = -score;
        scores[axis].assign(score.begin(), score.end());
    }
    return scores;
}

}  // namespace pathmine
