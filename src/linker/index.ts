export { planAdditions, type Additions, type Plan } from './additions';
export { libraryDirectories } from './directories';
export { checkUnit, type Unit, type UnitResults } from './unit';
